package io.orrery.selector.select;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.mca.Framework;
import io.orrery.mca.Lease;
import io.orrery.mca.Offer;
import io.orrery.mca.Selectable;
import io.orrery.mca.Selection;
import io.orrery.mca.Variable;
import io.orrery.selector.catalog.Candidate;
import io.orrery.selector.catalog.LoadFailure;
import io.orrery.selector.lease.Opener;
import io.orrery.selector.variables.BaseVariables;
import io.orrery.selector.variables.Snapshot;
import io.orrery.support.LoadErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;

/** One selection: asks each allowed component of a framework, in the order of their names, and ranks the answers. */
public final class SelectionRound<C extends Selectable> {
    private record Accepted<C>(Opener.Opened<C> component, int priority) {}

    private final Framework<C> framework;
    private final Snapshot settings;
    private final Opener opener;
    private final boolean tracing;
    private final List<Accepted<C>> accepted = new ArrayList<>();

    /** Every lease that this round has taken and not handed to the caller. */
    private final List<Lease<C>> held = new ArrayList<>();

    public SelectionRound(Framework<C> framework, Snapshot settings, Opener opener) {
        this.framework = framework;
        this.settings = settings;
        this.opener = opener;
        tracing = settings.get(BaseVariables.verbosity(framework.name())) >= BaseVariables.TRACE_LEVEL;
    }

    /** @param candidates by name, each with its versions from the highest down */
    public Selection<C> run(SortedMap<String, List<Candidate>> candidates) {
        SelectionList list = SelectionList.of(framework.name(), settings, candidates.keySet());
        try {
            var answers = new ArrayList<Selection.Answer>();
            for (Map.Entry<String, List<Candidate>> entry : candidates.entrySet()) {
                Offer offer = answerOf(entry.getValue(), list, candidates.keySet());
                trace(
                        entry.getKey(),
                        offer instanceof Offer.Accept accept
                                ? "accepts with priority " + accept.priority()
                                : "declines: " + ((Offer.Decline) offer).reason());
                answers.add(new Selection.Answer(entry.getKey(), offer));
            }
            var selection = new Selection<>(List.copyOf(chooseWinners()), List.copyOf(answers));
            held.clear();
            return selection;
        } finally {
            for (Lease<C> lease : held) {
                lease.close();
            }
        }
    }

    private List<Lease<C>> chooseWinners() {
        // The sort is stable, so a tie goes to the earlier name.
        accepted.sort((a, b) -> Integer.compare(b.priority(), a.priority()));
        while (framework.selects() == Framework.Selects.ONE && accepted.size() > 1) {
            Opener.Opened<C> loser = accepted.remove(accepted.size() - 1).component();
            trace(loser.candidate().name(), "is closed");
            loser.lease().close();
        }
        var winners = new ArrayList<Lease<C>>();
        for (Accepted<C> winner : accepted) {
            trace(winner.component().candidate().name(), "is selected");
            opener.keepOpen(framework, winner.component());
            winners.add(winner.component().lease());
        }
        return winners;
    }

    /** A component that fails is passed over, unless the selection list asks for it by name. */
    private Offer answerOf(List<Candidate> versions, SelectionList list, Set<String> installed) {
        Candidate asked = versions.get(0);
        if (!list.allows(asked.name())) {
            return new Offer.Decline("left out by " + list.description());
        }
        Optional<String> obstacle = asked.obstacle(settings);
        if (obstacle.isPresent()) {
            return new Offer.Decline(obstacle.get());
        }
        try {
            Opener.Opened<C> opened = opener.openNewest(versions, framework.type(), settings);
            held.add(opened.lease());
            asked = opened.candidate();
            trace(asked.name(), "is open, version " + asked.version());
            return ask(opened);
        } catch (LoadFailure e) {
            String cause = LoadErrors.describe(asked.version().toString(), e.reason());
            if (list.excludes()) {
                return new Offer.Decline(cause);
            }
            var others = new TreeSet<>(installed);
            others.remove(asked.name());
            throw SelectionList.missing(framework.name(), asked.name(), cause, others);
        }
    }

    private Offer ask(Opener.Opened<C> opened) throws LoadFailure {
        Offer offer;
        String call = "variables()";
        try {
            C component = opened.lease().get();
            for (Variable<?> variable : component.variables()) {
                settings.resolve(variable);
            }
            call = "query()";
            offer = requireNonNull(component.query(settings), "it returned null");
        } catch (ProblemException endsTheSelection) {
            throw endsTheSelection;
        } catch (Throwable e) {
            opened.lease().close();
            LoadFailure failure = LoadFailure.thrown(opened.candidate().describe(), call, e);
            failure.warnSkipped(opened.candidate().describe(), settings);
            throw failure;
        }
        if (offer instanceof Offer.Accept accept) {
            Variable<Integer> override = opened.candidate().priorityVariable();
            int priority = settings.isSet(override) ? settings.get(override) : accept.priority();
            if (priority != Integer.MIN_VALUE) {
                accepted.add(new Accepted<>(opened, priority));
                return new Offer.Accept(priority);
            }
            offer = new Offer.Decline("its priority is the lowest int, which never wins");
        }
        opened.lease().close();
        return offer;
    }

    private void trace(String component, String event) {
        if (tracing) {
            settings.warn(framework.name() + ": " + component + " " + event);
        }
    }
}
