package io.orrery.selector;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.mca.Framework;
import io.orrery.mca.Lease;
import io.orrery.mca.Offer;
import io.orrery.mca.Selectable;
import io.orrery.mca.Selection;
import io.orrery.mca.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeSet;

/** One selection: asks each allowed component of a framework, in the order of their names, and ranks the answers. */
final class Election<C extends Selectable> {
    private record Accepted<C>(Opener.Opened<C> component, int priority) {}

    private final Framework<C> framework;
    private final Snapshot settings;
    private final Opener opener;
    private final boolean tracing;
    private final List<Accepted<C>> accepted = new ArrayList<>();

    Election(Framework<C> framework, Snapshot settings, Opener opener) {
        this.framework = framework;
        this.settings = settings;
        this.opener = opener;
        tracing = settings.get(BaseVariables.verbosity(framework.name())) >= BaseVariables.TRACE_LEVEL;
    }

    Selection<C> hold(SortedMap<String, List<Candidate>> candidates) {
        SelectionList list = SelectionList.of(framework.name(), settings, candidates.keySet());
        var answers = new ArrayList<Selection.Answer>();
        try {
            for (Map.Entry<String, List<Candidate>> entry : candidates.entrySet()) {
                String name = entry.getKey();
                Offer offer;
                try {
                    offer = list.allows(name)
                            ? ask(entry.getValue())
                            : new Offer.Decline("left out by " + list.description());
                } catch (LoadFailure e) {
                    if (!list.excludes()) {
                        var others = new TreeSet<>(candidates.keySet());
                        others.remove(name);
                        throw SelectionList.missing(
                                framework.name(), name, "it cannot be loaded: " + e.reason(), others);
                    }
                    offer = new Offer.Decline("it cannot be loaded: " + e.reason());
                }
                trace(
                        name,
                        offer instanceof Offer.Accept accept
                                ? "accepts with priority " + accept.priority()
                                : "declines: " + ((Offer.Decline) offer).reason());
                answers.add(new Selection.Answer(name, offer));
            }
        } catch (RuntimeException e) {
            closeFrom(0);
            throw e;
        }
        // The sort is stable, so a tie goes to the earlier name.
        accepted.sort((a, b) -> Integer.compare(b.priority(), a.priority()));
        if (framework.selects() == Framework.Selects.ONE) {
            closeFrom(1);
        }
        var winners = new ArrayList<Lease<C>>();
        for (Accepted<C> winner : accepted) {
            trace(winner.component().candidate().name(), "is selected");
            opener.keepOpen(framework, winner.component());
            winners.add(winner.component().lease());
        }
        return new Selection<>(List.copyOf(winners), List.copyOf(answers));
    }

    private Offer ask(List<Candidate> versions) throws LoadFailure {
        Candidate newest = versions.get(0);
        if (!newest.suits(settings.environment())) {
            return new Offer.Decline("it serves only where " + String.join(" or ", newest.whenSet()) + " is set");
        }
        Opener.Opened<C> opened = opener.open(versions, framework.type(), settings);
        trace(
                opened.candidate().name(),
                "is open, version " + opened.candidate().version());
        boolean keep = false;
        try {
            Offer offer = query(opened);
            if (offer instanceof Offer.Accept accept) {
                keep = accepted.add(new Accepted<>(opened, accept.priority()));
            }
            return offer;
        } catch (ProblemException fatal) {
            throw fatal;
        } catch (RuntimeException | LinkageError e) {
            var failure = new LoadFailure("its query failed: " + e);
            Opener.reportSkipped(opened.candidate(), failure, settings);
            throw failure;
        } finally {
            if (!keep) {
                opened.lease().close();
            }
        }
    }

    private Offer query(Opener.Opened<C> opened) {
        C component = opened.lease().get();
        for (Variable<?> variable : component.variables()) {
            settings.resolve(variable);
        }
        Offer offer = requireNonNull(component.query(settings), "no offer");
        if (!(offer instanceof Offer.Accept accept)) {
            return offer;
        }
        Variable<Integer> override = opened.candidate().priorityVariable();
        int priority = settings.isSet(override) ? settings.get(override) : accept.priority();
        return priority == Integer.MIN_VALUE
                ? new Offer.Decline("its priority is the lowest int, which never wins")
                : new Offer.Accept(priority);
    }

    private void closeFrom(int place) {
        while (accepted.size() > place) {
            Opener.Opened<C> loser = accepted.remove(accepted.size() - 1).component();
            trace(loser.candidate().name(), "is closed");
            loser.lease().close();
        }
    }

    private void trace(String component, String event) {
        if (tracing) {
            settings.warn(framework.name() + ": " + component + " " + event);
        }
    }
}
