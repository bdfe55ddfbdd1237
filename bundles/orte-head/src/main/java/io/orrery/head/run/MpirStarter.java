package io.orrery.head.run;

import io.orrery.api.Inspection;
import io.orrery.api.JobSpec;
import io.orrery.base.RawText;
import io.orrery.head.job.World;
import io.orrery.head.settings.JobSettings;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.process.MpirSymbols;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.UnixSockets;
import io.orrery.mca.Settings;
import io.orrery.protocol.Mpir;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.Order;
import io.orrery.support.JobGuard;
import io.orrery.support.Programs;
import io.orrery.support.TextFile;
import io.orrery.support.Workers;
import io.orrery.wireup.JobMap;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Shows a job's ranks to a parallel debugger. One that has started {@code bin/orrery} reads the table there, so we send it
 * to that process, our parent, as {@code libexec/debugged.c} expects. One that attaches reads it in this process.
 * Confined to the event loop, but for the methods that say that they block.
 */
final class MpirStarter {
    private static final Duration RECHECK = Duration.ofMillis(50);

    private final World world;
    private final JobSettings job;
    private final Settings settings;
    private final List<String> hosts;
    private final JobGuard guard;
    private final HeadPlatform platform;
    private final Consumer<Order> toNodes;
    private volatile List<String> executables = List.of();
    private volatile @Nullable MpirSymbols symbols;
    private Runnable stopWatching = () -> {};
    private boolean holding;
    private boolean pretending;
    private boolean wasDebugged;
    private boolean closed;

    /** @param aliases for each of the job's nodes */
    MpirStarter(
            World world,
            JobSettings job,
            List<List<String>> aliases,
            JobGuard guard,
            HeadPlatform platform,
            Consumer<Order> toNodes) {
        this.world = world;
        this.job = job;
        this.guard = guard;
        this.platform = platform;
        this.toNodes = toNodes;
        settings = job.settings();
        holding = settings.get(Mpir.HOLD);
        pretending = settings.get(Mpir.TEST_ATTACH);
        int index = settings.get(NodeFacts.RETAIN_ALIASES) ? settings.get(Mpir.ALIAS_INDEX) : 0;
        hosts = IntStream.range(0, aliases.size())
                .mapToObj(node -> index >= 1 && index <= aliases.get(node).size()
                        ? aliases.get(node).get(index - 1)
                        : world.group().map().nodes().get(node))
                .toList();
    }

    /** Call it once all ranks have started. */
    void start(Inspector inspector) {
        if (closed) {
            return;
        }
        if (!holding) {
            offer();
            return;
        }
        Inspector.ofAll(List.of(inspector), guard, seen -> {
            if (seen.ranks().stream()
                    .map(Inspection.RankState::activity)
                    .allMatch(activity ->
                            activity == Inspection.Activity.STOPPED || activity == Inspection.Activity.EXITED)) {
                offer();
            } else {
                guard.after(RECHECK, () -> start(inspector));
            }
        });
    }

    private void offer() {
        if (!pretending) {
            startDaemon(TextFile.words(settings.get(Mpir.TEST_DAEMON)));
        }
        guard.offload(platform.workers(), this::findExecutables, () -> {
            List<MpirSymbols.Entry> table = table();
            int front = holding ? connectToFront() : Descriptors.NONE;
            if (front == Descriptors.NONE) {
                guard.offload(platform.workers(), () -> load(table), this::onLoaded);
            } else {
                // Not on a worker, since a user may sit at the breakpoint for hours.
                Workers.daemon("orrery-mpir", () -> tellFront(front, table)).start();
            }
        });
    }

    /** This blocks. A program that the head does not have keeps the name that it was given. */
    private void findExecutables() {
        executables = job.commands().stream()
                .map(command -> {
                    var environment = new HashMap<>(settings.environment());
                    environment.putAll(command.variables());
                    String name = command.arguments().get(0);
                    Path directory = RawText.resolve(settings.directory(), command.directory());
                    return Programs.find(name, environment, directory)
                            .or(() -> Programs.find("./" + name, environment, directory))
                            .map(found -> RawText.of(found).replace("/./", "/"))
                            .orElse(name);
                })
                .toList();
    }

    private List<MpirSymbols.Entry> table() {
        JobMap map = world.group().map();
        return IntStream.range(0, map.size())
                .mapToObj(rank -> new MpirSymbols.Entry(
                        hosts.get(map.nodeOf(rank)),
                        executables.get(map.programOf(rank)),
                        world.endings().pidOf(rank)))
                .toList();
    }

    private static int connectToFront() {
        long parent = ProcessHandle.current().parent().map(ProcessHandle::pid).orElse(0L);
        try {
            int socket = UnixSockets.connect("orrery-mpir-" + ThisProcess.userId() + "-" + parent);
            if (UnixSockets.peerOf(socket).filter(peer -> peer.pid() == parent).isPresent()) {
                return socket;
            }
            Descriptors.close(socket);
        } catch (SystemError noFront) {
            // The user has asked for the hold, and will attach a debugger.
        }
        return Descriptors.NONE;
    }

    /** This blocks until the debugger is through with its breakpoint. */
    private void tellFront(int socket, List<MpirSymbols.Entry> table) {
        var text = new StringBuilder(table.size() + "\0");
        table.forEach(rank -> text.append(rank.host() + "\0" + rank.executable() + "\0" + rank.pid() + "\0"));
        try (var in = DescriptorInput.owning(socket);
                var out = new DescriptorOutput(socket)) {
            List<String> daemon = MpirSymbols.commandOf(
                    in.readNBytes(MpirSymbols.PATH_BYTES), in.readNBytes(MpirSymbols.ARGUMENT_BYTES));
            guard.execute(() -> startDaemon(daemon));
            out.write(RawText.encode(text.toString()));
            in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            // The front program has died, and this process is about to be killed for that.
        }
        guard.execute(this::release);
    }

    /** This blocks. */
    private void load(List<MpirSymbols.Entry> table) {
        Mpir.library(settings).flatMap(MpirSymbols::load).ifPresent(loaded -> {
            loaded.setTable(table);
            symbols = loaded;
        });
    }

    private void onLoaded() {
        MpirSymbols loaded = symbols;
        if (loaded == null && (holding || pretending)) {
            settings.warn(
                    "no debugger can attach, since libexec/make-client has not run on this machine; the ranks go on");
            release();
        } else if (loaded != null && pretending && settings.get(Mpir.CHECK_SECONDS) <= 0) {
            check(loaded);
        } else if (loaded != null) {
            watch(loaded);
        }
    }

    private void watch(MpirSymbols loaded) {
        int seconds = settings.get(Mpir.CHECK_SECONDS);
        if (closed) {
            return;
        }
        if (seconds > 0) {
            stopWatching = guard.after(Duration.ofSeconds(seconds), () -> check(loaded))::cancel;
            return;
        }
        try {
            // A pipe opens as a FIFO does, and leaves no file.
            int[] pipe = Descriptors.pipe();
            loaded.setAttachFifo("/proc/" + ThisProcess.id() + "/fd/" + pipe[1]);
            Runnable unwatch = platform.readiness()
                    .onceReadable(
                            pipe[0],
                            () -> guard.run(() -> {
                                wasDebugged = false;
                                check(loaded);
                            }));
            stopWatching = () -> {
                unwatch.run();
                Descriptors.close(pipe[1]);
            };
        } catch (SystemError noDescriptors) {
            // A debugger can still read the table.
        }
    }

    private void check(MpirSymbols loaded) {
        endWatch();
        boolean isDebugged = pretending || loaded.isBeingDebugged();
        if (isDebugged && !wasDebugged && !closed) {
            startDaemon(pretending ? TextFile.words(settings.get(Mpir.TEST_DAEMON)) : loaded.daemon());
            // Ranks may have been restarted since the table was filled.
            loaded.setTable(table());
            guard.offload(platform.workers(), loaded::breakpoint, this::release);
        }
        wasDebugged = isDebugged && !pretending;
        pretending = false;
        watch(loaded);
    }

    private void endWatch() {
        stopWatching.run();
        stopWatching = () -> {};
    }

    private void startDaemon(List<String> command) {
        if (!command.isEmpty() && !closed) {
            toNodes.accept(new Order.StartTool(world.id(), command));
        }
    }

    private void release() {
        if (holding && !closed) {
            holding = false;
            toNodes.accept(new Order.Signal(world.id(), JobSpec.ALL_RANKS, Signals.CONT));
        }
    }

    void close() {
        closed = true;
        endWatch();
        Optional.ofNullable(symbols).ifPresent(MpirSymbols::clear);
    }
}
