package io.orrery.link.launch;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.daemon.Network;
import io.orrery.link.transport.Pauses;
import io.orrery.link.tree.Membership;
import io.orrery.link.tree.Tickets;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.PrivateDirectories;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.process.Watchdog;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.NodeList;
import io.orrery.support.Reasons;
import io.orrery.support.Scheduler;
import io.orrery.support.TextFile;
import io.orrery.support.Timeouts;
import io.orrery.support.VariableNames;
import io.orrery.support.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts the daemons that fall to this one, and says why if one fails. Confined to the loop, but for its close. */
public final class DaemonStarter implements AutoCloseable {
    public static final Variable<String> PREFIX = Variable.string(
                    VariableNames.ORTE_PREFIX,
                    "Where Orrery is installed on the other nodes. Default: where it is here")
            .atLevel(2)
            .with(Variable.Flag.PER_DVM);

    public static final Variable<String> AGENT = Variable.of(
                    VariableNames.ORTE_LAUNCH_AGENT,
                    ValueType.STRING,
                    "orted",
                    "The daemon's command, split at spaces. The word orted stands for Orrery's own, and a wrapper may come before it")
            .with(Variable.Flag.PER_DVM);

    /** How long ssh or srun gets to say what happened to a daemon. */
    private static final Duration LAST_WORDS = Duration.ofMillis(400);

    private static final Duration EXIT_PATIENCE = Duration.ofSeconds(5);

    private final EventLoop loop;
    private final Pauses pauses;
    private final Membership membership;
    private final Wire.Ticket ticket;
    private final String version;
    private final BiConsumer<Integer, Problem> onFailure;
    private final Queue<Step> waiting;
    private final int concurrency;
    private final Map<DaemonLauncher.Target, Integer> daemonOfTarget = new LinkedHashMap<>();
    private final Map<Integer, StepProcess> processOf = new HashMap<>();
    private final Set<StepProcess> processes = ConcurrentHashMap.newKeySet();
    private final NavigableSet<Integer> awaited = new TreeSet<>();
    private final Path ticketDirectory;
    private final Watchdog watchdog;
    private Scheduler.@Nullable Timer deadline;
    private boolean stopped;

    /** Plans the commands, off the loop. The ticket names this daemon as the one to dial. */
    public DaemonStarter(
            EventLoop loop,
            Pauses pauses,
            Membership membership,
            List<Integer> toStart,
            GuardedLauncher launcher,
            int allocatedNodes,
            Wire.Ticket ticket,
            String version,
            BiConsumer<Integer, Problem> onFailure) {
        this.loop = loop;
        this.pauses = pauses;
        this.membership = membership;
        this.ticket = ticket;
        this.version = version;
        this.onFailure = onFailure;
        Settings settings = membership.settings();
        toStart.forEach(daemon -> daemonOfTarget.put(membership.targetOf(daemon), daemon));
        String prefix = !settings.get(PREFIX).isEmpty()
                ? settings.get(PREFIX)
                : RawText.of(settings.installation()
                        .orElseThrow(() -> new ProblemException(
                                "cannot start daemons on other nodes",
                                "Orrery is embedded here, and does not know where it is installed there",
                                "set " + PREFIX)));
        var variables =
                new TreeMap<>(Map.of("ORRERY_HOME", prefix, "ORRERY_JAVA_HINT", System.getProperty("java.home")));
        Optional.ofNullable(settings.environment().get("ORRERY_JAVA_HOME"))
                .ifPresent(java -> variables.put("ORRERY_JAVA_HOME", java));
        waiting = new ArrayDeque<>(launcher.steps(new DaemonLauncher.Request(
                List.copyOf(daemonOfTarget.keySet()),
                allocatedNodes,
                daemonCommand(settings, prefix),
                variables,
                settings)));
        concurrency = launcher.concurrency(settings);
        ticketDirectory = waiting.stream()
                .flatMap(step -> step.ticketDirectory().stream())
                .findFirst()
                .orElse(Path.of("/nowhere"))
                .resolve("." + PrivateDirectories.newName("ticket"));
        try {
            watchdog = new Watchdog(List.of(ticketDirectory));
        } catch (SystemError e) {
            throw new ProblemException(
                    "cannot start the watchdog on " + ThisProcess.hostName(), Reasons.of(e), e.remedy());
        }
    }

    /** An agent that does not name the daemon is a wrapper for it. */
    private static List<String> daemonCommand(Settings settings, String prefix) {
        var words = new ArrayList<>(TextFile.words(settings.get(AGENT)));
        words.removeIf(word -> word.matches("(.*/)?(orted|prted)"));
        // The script, and not the client: a node of another architecture can run it.
        words.addAll(List.of(prefix + "/libexec/orrery", Network.DAEMON_COMMAND));
        return words;
    }

    public void startMore() {
        while (!stopped && awaited.size() < concurrency && !waiting.isEmpty()) {
            start(waiting.remove());
        }
        if (deadline != null) {
            deadline.cancel();
        }
        if (!awaited.isEmpty()) {
            Duration patience = Timeouts.launch(membership.settings());
            deadline = pauses.deadline(
                    patience,
                    () -> fail(
                            requireNonNull(processOf.get(awaited.first())),
                            "it did not report within " + patience.toSeconds() + " s"));
        } else {
            PrivateDirectories.remove(ticketDirectory);
        }
    }

    private void start(Step step) {
        List<Integer> daemons = step.targets().stream()
                .map(target -> requireNonNull(daemonOfTarget.get(target)))
                .toList();
        byte[] line = Tickets.write(
                ticket.toBuilder()
                        .clearDaemons()
                        .addAllDaemons(daemons)
                        .setIndexVariable(step.indexVariable())
                        .build(),
                version);
        var command = new ArrayList<>(step.command());
        try {
            if (step.ticketDirectory().isPresent()) {
                Files.createDirectories(
                        ticketDirectory,
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
                command.add(RawText.of(
                        Files.write(ticketDirectory.resolve(daemons.get(0).toString()), line)));
            }
            var process = new StepProcess(
                    loop,
                    step,
                    command,
                    daemons,
                    step.ticketDirectory().isPresent() ? new byte[0] : line,
                    membership.settings(),
                    watchdog,
                    this::onTrouble);
            processes.add(process);
            daemons.forEach(daemon -> processOf.put(daemon, process));
            awaited.addAll(daemons);
        } catch (IOException e) {
            stopped = true;
            onFailure.accept(
                    daemons.get(0),
                    new Problem(
                            "cannot start a daemon on " + names(daemons),
                            "running " + command.get(0) + " failed: " + Reasons.of(e),
                            e instanceof SystemError system
                                    ? system.remedy()
                                    : "check that " + ticketDirectory.getParent() + " can be written"));
        }
    }

    /** From now on its link tells whether a daemon lives. */
    public void onArrived(int daemon) {
        if (awaited.remove(daemon)) {
            startMore();
        }
    }

    private void onTrouble(StepProcess process) {
        // srun may say that a task has ended before it passes on why.
        loop.after(process.hasExited() ? Duration.ZERO : LAST_WORDS, () -> {
            if (process.daemons.stream().anyMatch(awaited::contains)) {
                fail(process, "");
            }
        });
    }

    private void fail(StepProcess process, String reason) {
        if (!stopped) {
            stopped = true;
            List<Integer> missing =
                    process.daemons.stream().filter(awaited::contains).toList();
            onFailure.accept(
                    missing.get(0),
                    process.componentFault()
                            .orElseGet(
                                    () -> new Problem(
                                            "cannot start " + (missing.size() == 1 ? "a daemon" : "the daemons")
                                                    + " on " + names(missing),
                                            (reason + "\n" + process.testimony()).strip(),
                                            "check that " + process.program()
                                                    + " reaches it without a prompt, and that it has Java 17 and Orrery at the same path (or pass --prefix)")));
        }
    }

    private String names(List<Integer> daemons) {
        int shown = 8;
        List<String> names = daemons.stream().map(membership::nameOf).toList();
        return names.size() > shown ? NodeList.abridge(names) : String.join(", ", names);
    }

    /** Adds what the command that started a lost daemon has to say, if it was started from here. */
    public void explain(int daemon, Problem problem, Consumer<Problem> then) {
        StepProcess process = processOf.remove(daemon);
        awaited.remove(daemon);
        if (process == null || stopped) {
            then.accept(problem);
            return;
        }
        var heard = new CompletableFuture<Void>();
        var unused = heard.acceptEither(process.ended, nothing -> {
            then.accept(new Problem(
                    problem.what(), (problem.cause() + "\n" + process.testimony()).strip(), problem.remedy()));
            // Behind a partition it would wait for ever.
            process.signal(process.daemons.size() == 1 ? Signals.TERM : 0);
        });
        loop.after(LAST_WORDS, () -> heard.complete(null));
    }

    /** Starts no more, and ends the commands whose daemons have no link by which to learn of the end. */
    public void stop() {
        stopped = true;
        awaited.stream()
                .map(processOf::get)
                .filter(Objects::nonNull)
                .distinct()
                .forEach(process -> process.signal(Signals.TERM));
    }

    /** Waits for the commands, which end with their daemons, and then insists. Call it off the loop. */
    @Override
    public void close() {
        Duration patience = Collections.min(List.of(EXIT_PATIENCE, Timeouts.heartbeat(membership.settings())));
        for (int signal : List.of(0, Signals.TERM, Signals.KILL)) {
            loop.execute(() -> processes.forEach(process -> process.signal(signal)));
            Workers.awaitAll(
                    processes.stream().map(process -> process.ended).toList(),
                    signal == 0 ? patience : Duration.ofMillis(500));
        }
        PrivateDirectories.remove(ticketDirectory);
        watchdog.close();
    }
}
