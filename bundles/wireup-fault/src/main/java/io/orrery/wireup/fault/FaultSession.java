package io.orrery.wireup.fault;

import io.orrery.base.ProblemException;
import io.orrery.pmi.FaultPlan;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Wait;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Stands between a component and both its node and its ranks' sockets. */
final class FaultSession implements Wireup.Session {
    /** The calls of a component that are about the rank in their first argument. */
    private static final Map<String, String> RANK_CALLS =
            Map.of("joined", "join", "finalized", "finalize", "abort", "abort");

    private final WireupJob job;
    private final FaultPlan plan;
    private final Runnable release;
    private final Wireup.Session inside;

    FaultSession(WireupJob job, FaultPlan plan, Wireup component, Runnable release) {
        this.job = job;
        this.plan = plan;
        this.release = release;
        inside = component.open((WireupJob) Proxy.newProxyInstance(
                FaultSession.class.getClassLoader(),
                new Class<?>[] {WireupJob.class},
                (proxy, method, arguments) -> onCall(method, arguments)));
    }

    private @Nullable Object onCall(Method method, Object[] arguments) {
        if (RANK_CALLS.containsKey(method.getName())) {
            pass(new int[] {(Integer) arguments[0]}, RANK_CALLS.get(method.getName()), () -> invoke(method, arguments));
        } else if (method.getName().equals("allgather")) {
            var members = (BitSet) arguments[0];
            pass(
                    IntStream.of(job.map().ranksOn(job.node()))
                            .filter(rank -> members.isEmpty() || members.get(rank))
                            .toArray(),
                    "allgather",
                    () -> invoke(method, arguments));
        } else {
            return invoke(method, arguments);
        }
        return null;
    }

    private @Nullable Object invoke(Method method, Object[] arguments) {
        try {
            return method.invoke(job, arguments);
        } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof ProblemException known ? known : new IllegalStateException(e);
        }
    }

    /** An operation of several ranks gets the action if one of them does. */
    private void pass(int[] ranks, String operation, Runnable onwards) {
        FaultPlan.Action action = FaultPlan.Action.RECORD;
        for (int rank : ranks) {
            FaultPlan.Action its = plan.next(rank, operation);
            action = its == FaultPlan.Action.RECORD ? action : its;
            if (its == FaultPlan.Action.FAIL) {
                job.fail(FaultPlan.failure(rank, operation));
            }
        }
        if (action == FaultPlan.Action.RECORD) {
            onwards.run();
        } else if (action == FaultPlan.Action.DELAY) {
            job.after(plan.delay(), onwards);
        }
    }

    @Override
    public void prepare(RankSetup setup) {
        int rank = setup.rank();
        inside.prepare(new RankSetup() {
            @Override
            public int rank() {
                return rank;
            }

            @Override
            public void set(String name, String value) {
                setup.set(name, value);
            }

            @Override
            public void setDefault(String name, String value) {
                setup.setDefault(name, value);
            }

            @Override
            public RankSetup.Socket connect(String variable, Consumer<byte[]> receiver) {
                return setup.connect(
                        variable, bytes -> pass(new int[] {rank}, "request", () -> receiver.accept(bytes)));
            }
        });
    }

    @Override
    public int descriptorsPerRank() {
        return inside.descriptorsPerRank();
    }

    @Override
    public void ended(int rank) {
        inside.ended(rank);
    }

    @Override
    public void died(String name, int rank, int code, int signal) {
        inside.died(name, rank, code, signal);
    }

    @Override
    public void onMessage(int node, byte[] message) {
        inside.onMessage(node, message);
    }

    @Override
    public List<Wait> waits() {
        return inside.waits();
    }

    @Override
    public void close() {
        try {
            plan.unfired(job.map().ranksOn(job.node()), job.settings().get(FaultWireup.WRAPS))
                    .ifPresent(job.settings()::warn);
            inside.close();
        } finally {
            release.run();
        }
    }
}
