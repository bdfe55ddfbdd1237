package io.orrery.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.base.ProblemException;
import io.orrery.launcher.Standalone;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Scope;
import io.orrery.rank.Rank;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What every pmix component must do, as a plain program of three or more ranks. It prints one line if all holds. */
public final class PmixContract {
    private final Rank me;
    private final int next;

    private PmixContract(Rank me) {
        this.me = me;
        next = (me.rank() + 1) % me.size();
    }

    /** The argument is the size of a large value, by default 1 MiB; or "abort", to make rank 1 end the job. */
    public static void main(String[] arguments) {
        String argument = arguments.length == 0 ? "1048576" : arguments[0];
        try (Rank me = Standalone.join()) {
            check(me.size() >= 3, "the job has three ranks or more");
            me.fence();
            if (argument.equals("abort") && me.rank() == 1) {
                me.abort(7, "on purpose");
                System.exit(7);
            }
            me.fence();
            var contract = new PmixContract(me);
            contract.identity();
            if (me.can(Connection.Ability.DATA)) {
                contract.values(Integer.parseInt(argument));
                contract.scopes();
                contract.modex();
            } else {
                refused(() -> me.put(Scope.GLOBAL, "k", new byte[1]));
                refused(() -> me.get(contract.next, "k"));
            }
            contract.subsets();
            contract.names();
            me.fenceAsync().join();
            System.out.println(me.component() + " " + me.rank() + "/" + me.size() + " "
                    + me.identity().localRanks());
        }
    }

    private void identity() {
        check(
                me.attribute("pmix.job.size").equals(Optional.of("" + me.size()))
                        && me.attribute("pmix.nothing").isEmpty(),
                "attributes");
        try (Rank again = Standalone.join()) {
            check(again.rank() == me.rank(), "a second join is the same rank");
        }
        for (int peer = 0; peer < me.size(); peer++) {
            check(me.locality(peer).sharesNode() == me.identity().localRanks().contains(peer), "locality");
        }
        me.put(Scope.INTERNAL, "own", text("x"));
        expect(me.rank(), "own", text("x"));
    }

    private void values(int large) {
        int[] sizes = {0, 1, 498, 499, 500, 741, 742, 743, 70_000};
        for (int round = 0; round < 3; round++) {
            for (int size : sizes) {
                me.put(Scope.GLOBAL, "ż " + round + ";" + size, bytes(me.rank(), size));
            }
            me.put(Scope.GLOBAL, "latest", bytes(me.rank() + round, 9));
            me.fence();
            // The second round is read only after the third, with a fence that has no puts between.
            if (round == 1) {
                me.fence();
                continue;
            }
            for (int peer = 0; peer < me.size(); peer++) {
                expect(peer, "latest", bytes(peer + round, 9));
                for (int size : sizes) {
                    expect(peer, "ż " + round / 2 + ";" + size, bytes(peer, size));
                }
                expect(peer, "never put", null);
            }
        }
        me.put(Scope.GLOBAL, "large", bytes(0, me.rank() == 0 ? large : 0));
        me.fence();
        if (next == 0) {
            expect(0, "large", bytes(0, large));
        }
        refused(() -> me.put(Scope.GLOBAL, "too large", new byte[Rank.MAX_VALUE_BYTES + 1]));
    }

    private void scopes() {
        for (Scope scope : Scope.values()) {
            me.put(scope, scope.name(), text("v"));
        }
        me.fence();
        for (int peer = 0; peer < me.size(); peer++) {
            boolean own = peer == me.rank();
            boolean local = me.identity().localRanks().contains(peer);
            expect(peer, "INTERNAL", own ? text("v") : null);
            expect(peer, "LOCAL", local ? text("v") : null);
            expect(peer, "REMOTE", own || !local ? text("v") : null);
        }
    }

    private void modex() {
        String key = Rank.componentKey("btl", "tcp", 2, 0);
        me.send(key, bytes(me.rank(), 20), false);
        me.exchange();
        check(Arrays.equals(me.receive(next, key).orElseThrow(), bytes(next, 20)), "modex");
    }

    /** Each rank fences with both its neighbours at once, in an order that would deadlock if fences queued. */
    private void subsets() {
        if (!me.can(Connection.Ability.OPEN_FENCES)) {
            refused(() -> me.fence(Set.of(me.rank(), next)));
            return;
        }
        me.put(Scope.GLOBAL, "pair", bytes(me.rank(), 5));
        CompletableFuture<Void> forward = me.fenceAsync(Set.of(me.rank(), next));
        me.fence(Set.of(me.rank(), (me.rank() + me.size() - 1) % me.size()));
        forward.join();
        expect(next, "pair", bytes(next, 5));
    }

    private void names() {
        if (!me.can(Connection.Ability.NAME_SERVICE)) {
            refused(() -> me.publish("service" + me.rank(), "port"));
            return;
        }
        me.publish("service" + me.rank(), "port" + me.rank());
        me.fence();
        check(me.lookup("service" + next).equals(Optional.of("port" + next)), "lookup");
        me.fence();
        me.unpublish("service" + me.rank());
        me.fence();
        check(me.lookup("service" + next).isEmpty(), "unpublish");
    }

    private void expect(int peer, String key, byte @Nullable [] wanted) {
        check(
                Arrays.equals(me.get(peer, key).orElse(null), wanted),
                "'" + key + "' of rank " + peer + " at rank " + me.rank());
    }

    private static void refused(Runnable call) {
        try {
            call.run();
        } catch (ProblemException expected) {
            return;
        }
        check(false, "a refusal");
    }

    /** It halts, because leaving the job in order would wait for the peers. */
    private static void check(boolean holds, String what) {
        if (!holds) {
            System.err.println("broken: " + what);
            Runtime.getRuntime().halt(3);
        }
    }

    private static byte[] text(String text) {
        return text.getBytes(UTF_8);
    }

    private static byte[] bytes(int seed, int size) {
        byte[] bytes = new byte[size];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }
}
