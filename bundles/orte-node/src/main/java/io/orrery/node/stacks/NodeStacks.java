package io.orrery.node.stacks;

import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.protocol.RankStacks;
import io.orrery.protocol.RankStacks.Stack;
import io.orrery.support.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;

/** Takes the stacks of one job's ranks, a few at a time and within a time limit. */
public final class NodeStacks {
    public static final Variable<String> TOOLS = Variable.of(
            "orte_stack_tools",
            ValueType.STRING,
            "eu-stack,gdb",
            "The programs that take a rank's stack, tried in order. One with gdb in its name is called as gdb, and any other as eu-stack");

    /** Each gdb takes some tens of MB, which the ranks may have left no room for. */
    private static final int MAX_AT_ONCE = 8;

    /** For the tools to be killed, and their ranks continued. */
    private static final Duration CLEAN_UP = Duration.ofSeconds(1);

    private static final Stack TOO_SLOW = Stack.missing("the stack was not taken in time; raise "
            + RankStacks.SECONDS.name() + ", or look for a stalled file system");

    private final List<String> toolNames;
    private final List<StackTool> tools = new ArrayList<>();
    private final long deadlineNanos;

    /** The time runs from now. */
    public NodeStacks(Settings settings) {
        this(
                List.of(settings.get(TOOLS).split(",", -1)),
                settings.environment(),
                Duration.ofSeconds(settings.get(RankStacks.SECONDS)));
    }

    NodeStacks(List<String> toolNames, Map<String, String> environment, Duration limit) {
        this.toolNames = toolNames;
        deadlineNanos = System.nanoTime() + limit.toNanos();
        toolNames.forEach(name -> StackTool.find(name, environment).ifPresent(tools::add));
    }

    /** @param pids by rank */
    public RankStacks take(Map<Integer, Integer> pids) {
        Map<Integer, List<Integer>> children = RankTarget.childrenByParent();
        ExecutorService threads = Workers.fixed("orrery-stacks", MAX_AT_ONCE);
        var taking = new HashMap<Integer, CompletableFuture<Stack>>();
        pids.forEach((rank, pid) -> taking.put(
                rank,
                CompletableFuture.supplyAsync(() -> stackOf(pid, children), threads)
                        .exceptionally(bug -> Stack.missing("taking the stack failed: " + bug.getMessage()))));
        threads.shutdown();
        Workers.awaitAll(taking.values(), timeLeft().plus(CLEAN_UP));
        var stacks = new RankStacks();
        taking.forEach((rank, stack) -> stacks.add(stack.getNow(TOO_SLOW), rank));
        return stacks;
    }

    private Duration timeLeft() {
        return Duration.ofNanos(Math.max(0, deadlineNanos - System.nanoTime()));
    }

    private Stack stackOf(int rankPid, Map<Integer, List<Integer>> children) {
        if (timeLeft().isZero()) {
            return TOO_SLOW;
        }
        RankTarget target = RankTarget.within(rankPid, children);
        List<String> frames = JavaThreads.mainFrames(target, timeLeft().dividedBy(3));
        String complaint = "";
        for (StackTool tool : tools) {
            if (frames.isEmpty() && !timeLeft().isZero()) {
                String output = tool.run(target, timeLeft());
                frames = FrameNames.ofTool(output);
                complaint = output;
            }
        }
        return frames.isEmpty() ? whyNone(target, complaint) : Stack.of(frames);
    }

    private Stack whyNone(RankTarget target, String complaint) {
        if (target.hasEnded()) {
            return Stack.EXITED;
        } else if (tools.isEmpty()) {
            return Stack.missing("no " + String.join(" or ", toolNames) + " is on PATH; install elfutils or gdb there");
        } else if (timeLeft().isZero()) {
            return TOO_SLOW;
        } else if (target.isTraced()) {
            return Stack.missing("a debugger is attached; ask it, or detach it");
        } else if (complaint.contains("Operation not permitted") || complaint.contains("Permission denied")) {
            return Stack.missing(forbidden(
                    RankTarget.read("/proc/sys/kernel/yama/ptrace_scope").strip()));
        }
        String lastLine = complaint.strip().lines().reduce("", (earlier, later) -> later);
        return Stack.missing("the tool gave no frames: "
                + FrameNames.printable(lastLine.replace(Integer.toString(target.pid()), "PID")));
    }

    static String forbidden(String yamaScope) {
        return switch (yamaScope) {
            case "1" ->
                "Yama forbids tracing; have root run sysctl kernel.yama.ptrace_scope=0, or call prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY) in the program";
            case "2" -> "Yama lets only root trace; have root run sysctl kernel.yama.ptrace_scope=0";
            case "3" -> "Yama forbids all tracing; have root set kernel.yama.ptrace_scope=0 for the next boot";
            default ->
                "the system forbids tracing; give a container CAP_SYS_PTRACE, and check that the program is not setuid";
        };
    }
}
