package io.orrery.link.launch;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.daemon.Network;
import io.orrery.headline.Headline;
import io.orrery.link.transport.Pauses;
import io.orrery.link.tree.Membership;
import io.orrery.link.tree.Tickets;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.process.Watchdog;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.GpuVariables;
import io.orrery.support.NodeList;
import io.orrery.support.Reasons;
import io.orrery.support.Scheduler;
import io.orrery.support.TextFile;
import io.orrery.support.Timeouts;
import io.orrery.support.VariableNames;
import io.orrery.support.Workers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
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
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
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

    public static final List<Variable<?>> TICKET_VARIABLES = List.of(TicketFiles.DIRECTORY, SingleUseTicket.ALLOWED);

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
    private final BitSet planned = new BitSet();
    private final Map<Integer, StepProcess> processOf = new HashMap<>();
    private final Set<StepProcess> processes = ConcurrentHashMap.newKeySet();
    private final NavigableSet<Integer> awaited = new TreeSet<>();
    private final TicketFiles files;

    /** Prepares and removes what stands in for standard input, in order and off the loop. It has a thread only while it has work. */
    private final Executor worker = new ThreadPoolExecutor(
            0,
            1,
            100,
            TimeUnit.MILLISECONDS,
            new LinkedBlockingQueue<>(),
            work -> Workers.daemon("orrery-tickets", work));

    /** The first daemon of each step whose ticket is in a file. */
    private final Set<Integer> withFile = ConcurrentHashMap.newKeySet();

    private final Map<Integer, SingleUseTicket> singleUse = new HashMap<>();
    private final Watchdog watchdog;
    private Scheduler.@Nullable Timer deadline;
    private boolean inputIsLost;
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
        toStart.forEach(planned::set);
        String prefix = !settings.get(PREFIX).isEmpty()
                ? settings.get(PREFIX)
                : RawText.of(settings.installation()
                        .orElseThrow(() -> new ProblemException(
                                Headline.NO_PREFIX.text(),
                                "Orrery is embedded here, and does not know where it is installed there",
                                "set " + PREFIX)));
        var variables =
                new TreeMap<>(Map.of("ORRERY_HOME", prefix, "ORRERY_JAVA_HINT", System.getProperty("java.home")));
        variables.putAll(GpuVariables.exportedIn(settings.environment()));
        Optional.ofNullable(settings.environment().get("ORRERY_JAVA_HOME"))
                .ifPresent(java -> variables.put("ORRERY_JAVA_HOME", java));
        Optional.ofNullable(settings.environment().get("LD_LIBRARY_PATH"))
                .ifPresent(path -> variables.put("ORRERY_LIBRARY_HINT", path));
        waiting = new ArrayDeque<>(launcher.steps(new DaemonLauncher.Request(
                List.copyOf(daemonOfTarget.keySet()),
                allocatedNodes,
                daemonCommand(settings, prefix),
                variables,
                settings)));
        concurrency = launcher.concurrency(settings);
        List<Path> asked = waiting.stream()
                .flatMap(step -> step.ticketDirectory().stream())
                .toList();
        files = new TicketFiles(asked.isEmpty() ? TicketFiles.usualPlaces(settings) : asked);
        try {
            watchdog = new Watchdog(files.directories());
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
            deadline =
                    pauses.deadline(patience, () -> onLate("it did not report within " + patience.toSeconds() + " s"));
        }
    }

    private void onLate(String reason) {
        StepProcess process = processOf.get(awaited.first());
        if (process != null) {
            fail(process, reason);
        } else {
            failToWrite(List.of(awaited.first()), "the file system does not answer");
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
        awaited.addAll(daemons);
        if (daemons.size() == 1 && membership.settings().get(SingleUseTicket.ALLOWED)) {
            worker.execute(() -> startWithSingleUseTicket(step, daemons, line));
        } else if (inputIsLost || step.ticketDirectory().isPresent()) {
            withFile.add(daemons.get(0));
            worker.execute(() -> startWithFile(step, daemons, line));
        } else {
            run(step, daemons, List.of(), line);
        }
    }

    /** Runs off the loop. */
    private void startWithSingleUseTicket(Step step, List<Integer> daemons, byte[] line) {
        try {
            var issued = new SingleUseTicket(loop, membership, line);
            loop.execute(() -> {
                singleUse.put(daemons.get(0), issued);
                run(step, daemons, List.of(TicketSource.argumentFor(issued, version)), new byte[0]);
                if (stopped) {
                    issued.close();
                }
            });
        } catch (ProblemException e) {
            loop.execute(() -> fail(
                    daemons,
                    e.problem().what() + ": " + e.problem().cause(),
                    e.problem().remedy()));
        }
    }

    /** Runs off the loop. */
    private void startWithFile(Step step, List<Integer> daemons, byte[] line) {
        try {
            List<Path> copies = files.write(daemons.get(0), line);
            String argument =
                    step.ticketDirectory().isPresent() ? RawText.of(copies.get(0)) : TicketSource.argumentFor(copies);
            loop.execute(() -> run(step, daemons, List.of(argument), new byte[0]));
        } catch (IOException e) {
            loop.execute(() -> failToWrite(daemons, Reasons.of(e)));
        }
    }

    private void failToWrite(List<Integer> daemons, String reason) {
        String places = files.directories().stream()
                .map(directory -> String.valueOf(directory.getParent()))
                .collect(Collectors.joining(" or "));
        fail(
                daemons,
                "its ticket cannot be written to " + places + ": " + reason,
                inputIsLost ? TicketSource.WITHOUT_INPUT : "check that " + places + " can be written");
    }

    private void run(Step step, List<Integer> daemons, List<String> arguments, byte[] input) {
        if (stopped) {
            return;
        }
        var command = new ArrayList<>(step.command());
        command.addAll(arguments);
        try {
            var process = new StepProcess(
                    loop, step, command, daemons, input, membership.settings(), watchdog, this::onTrouble);
            processes.add(process);
            daemons.forEach(daemon -> processOf.put(daemon, process));
        } catch (SystemError e) {
            fail(daemons, "running " + command.get(0) + " failed: " + Reasons.of(e), e.remedy());
        }
    }

    private void fail(List<Integer> daemons, String cause, String remedy) {
        if (!stopped) {
            giveUp();
            onFailure.accept(
                    daemons.get(0), new Problem(Headline.CANNOT_START_DAEMON.with(names(daemons)), cause, remedy));
        }
    }

    public boolean starts(int daemon) {
        return planned.get(daemon);
    }

    /** From now on its link tells whether a daemon lives. */
    public void onArrived(int daemon) {
        if (awaited.remove(daemon)) {
            StepProcess process = processOf.get(daemon);
            if (process != null
                    && withFile.contains(process.daemons.get(0))
                    && process.daemons.stream().noneMatch(awaited::contains)) {
                worker.execute(() -> files.remove(process.daemons.get(0)));
            }
            startMore();
            if (awaited.isEmpty() && !withFile.isEmpty()) {
                worker.execute(files::close);
            }
        }
    }

    private void onTrouble(StepProcess process) {
        // srun may say that a task has ended before it passes on why.
        loop.after(process.hasExited() ? Duration.ZERO : LAST_WORDS, () -> {
            if (!process.equals(processOf.get(process.daemons.get(0))) && inputIsLost) {
                return;
            }
            if (cameSecond(process)) {
                fail(
                        process.daemons,
                        "its single-use ticket had been used already, so someone else may hold the secret",
                        "let the agent pass standard input, or share a directory, and leave "
                                + SingleUseTicket.ALLOWED.name() + " off");
            } else if (lacksInput(process)) {
                inputIsLost = true;
                process.signal(Signals.TERM);
                process.daemons.forEach(processOf::remove);
                start(process.step);
                startMore();
            } else if (process.daemons.stream().anyMatch(awaited::contains)) {
                fail(process, "");
            }
        });
    }

    private boolean cameSecond(StepProcess process) {
        SingleUseTicket issued = singleUse.get(process.daemons.get(0));
        return issued != null && issued.isRedeemed() && process.hasSaid(SingleUseTicket.REFUSED);
    }

    /** Returns whether another try, with a file, may help. */
    private boolean lacksInput(StepProcess process) {
        return !stopped
                && process.hasSaid(Tickets.MISSING)
                && awaited.containsAll(process.daemons)
                && !withFile.contains(process.daemons.get(0))
                && !singleUse.containsKey(process.daemons.get(0));
    }

    private void fail(StepProcess process, String reason) {
        if (!stopped) {
            giveUp();
            List<Integer> missing =
                    process.daemons.stream().filter(awaited::contains).toList();
            onFailure.accept(
                    missing.get(0),
                    process.componentFault()
                            .orElseGet(
                                    () -> new Problem(
                                            (missing.size() == 1
                                                            ? Headline.CANNOT_START_DAEMON
                                                            : Headline.CANNOT_START_DAEMONS)
                                                    .with(names(missing)),
                                            (reason + "\n" + process.testimony()).strip(),
                                            process.hasSaid(TicketSource.UNREADABLE) && inputIsLost
                                                    ? TicketSource.WITHOUT_INPUT
                                                    : "check that " + process.program()
                                                            + " reaches it without a prompt, and that it has Java 17 and Orrery at the same path (or pass --prefix)")));
        }
    }

    private void giveUp() {
        stopped = true;
        singleUse.values().forEach(SingleUseTicket::close);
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
        giveUp();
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
        // A dead file system must not hold up the end.
        if (!withFile.isEmpty()) {
            Workers.awaitAll(List.of(CompletableFuture.runAsync(files::close, worker)), patience);
        }
        watchdog.close();
    }
}
