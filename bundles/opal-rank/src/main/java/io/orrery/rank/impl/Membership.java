package io.orrery.rank.impl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.pmi.Commits;
import io.orrery.pmix.Identity;
import io.orrery.pmix.Pmix;
import io.orrery.pmix.Scope;
import io.orrery.support.Ranges;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** This process's place in its job, which all handles share, and which outlasts a change of component. */
final class Membership {
    private static final String VOTE_KEY = "pmix.reselect";

    private final Selector selector;
    private final Map<String, String> parameters;
    private final Map<String, String> environment;
    private final Consumer<String> warnings;
    private volatile Session session;

    Membership(
            Selector selector,
            Map<String, String> parameters,
            Map<String, String> environment,
            Consumer<String> warnings) {
        this.selector = selector;
        this.parameters = Map.copyOf(parameters);
        this.environment = environment;
        this.warnings = warnings;
        Settings settings = settingsWith(Map.of());
        session = new Session(winner(settings), settings, selector);
    }

    Session session() {
        return session;
    }

    private Settings settingsWith(Map<String, String> more) {
        var all = new HashMap<>(parameters);
        all.putAll(more);
        return selector.settings(all, environment, Path.of("").toAbsolutePath(), warnings);
    }

    private Lease<Pmix> winner(Settings settings) {
        Selection<Pmix> selection = selector.select(Pmix.FRAMEWORK, settings);
        if (selection.winners().isEmpty()) {
            throw new ProblemException(
                    "this process cannot reach its launcher",
                    selection.declines(),
                    "mend the reason of the component that is meant for it");
        }
        return selection.winners().get(0);
    }

    synchronized void reselect(Map<String, String> more) {
        Settings settings;
        Lease<Pmix> next;
        try {
            settings = settingsWith(more);
            next = winner(settings);
        } catch (ProblemException e) {
            // The others must not wait for this rank's vote.
            var unused = vote("none");
            throw e;
        }
        int rounds;
        try {
            // A newer version under the same name is another choice.
            Ballot ballot = vote(next.name() + (session.caller.holds(next) ? ", as before" : ""));
            ballot.requireUnanimous();
            rounds = ballot.rounds();
        } catch (RuntimeException e) {
            next.close();
            throw e;
        }
        if (session.caller.holds(next)) {
            next.close();
        } else {
            moveTo(next, settings, rounds);
        }
    }

    /** Who has chosen what, and how many fences the rank with the most data needs to send it again. */
    private record Ballot(SortedMap<String, BitSet> choices, int rounds) {
        void requireUnanimous() {
            if (choices.size() > 1) {
                throw new ProblemException(
                        "the ranks do not agree on a pmix component",
                        choices.entrySet().stream()
                                .map(choice -> "rank " + Ranges.format(choice.getValue()) + ": " + choice.getKey())
                                .collect(Collectors.joining("\n")),
                        "give all ranks the same components and variables");
            }
        }
    }

    private Ballot vote(String choice) {
        session.fences.put(
                Scope.GLOBAL,
                VOTE_KEY,
                RawText.encode(session.fences.allInBatches().size() + 1 + " " + choice));
        Caller.await(session.fences.start(new BitSet()));
        var choices = new TreeMap<String, BitSet>();
        int rounds = 0;
        for (int peer = 0; peer < session.connection.identity().size(); peer++) {
            String[] vote = (peer == session.connection.identity().rank()
                            ? session.fences.own(VOTE_KEY)
                            : session.peers.get(peer, VOTE_KEY))
                    .map(bytes -> UTF_8.decode(bytes.duplicate()).toString())
                    .orElse("0 it fenced, and did not call reselect")
                    .split(" ", 2);
            rounds = Math.max(rounds, Integer.parseInt(vote[0]));
            choices.computeIfAbsent(vote[1], first -> new BitSet()).set(peer);
        }
        // Nobody leaves, or votes again, while another still reads.
        Caller.await(session.fences.start(new BitSet()));
        return new Ballot(choices, rounds);
    }

    /** The old connection goes first, since two may need the same socket or library. */
    private void moveTo(Lease<Pmix> next, Settings settings, int rounds) {
        Session old = session;
        List<List<Commits.Put>> batches = old.fences.allInBatches();
        old.close();
        session = new Session(next, settings, selector);
        Identity before = old.connection.identity();
        Identity now = session.connection.identity();
        if (now.rank() != before.rank() || now.size() != before.size()) {
            throw new ProblemException(
                    "the pmix component " + next.name() + " has joined another job",
                    "there rank " + before.rank() + " of " + before.size() + " is " + now.rank() + " of " + now.size(),
                    "choose one that serves this launcher");
        }
        for (int round = 0; round < rounds; round++) {
            if (round < batches.size()) {
                batches.get(round).forEach(put -> session.fences.put(put.scope(), put.key(), put.value()));
            }
            Caller.await(session.fences.start(new BitSet()));
        }
    }
}
