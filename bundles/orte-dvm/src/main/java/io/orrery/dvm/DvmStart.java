package io.orrery.dvm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Orrery;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.jobline.JobLine;
import io.orrery.command.Invocation;
import io.orrery.dvm.commands.StartOptions;
import io.orrery.dvm.protocol.ClientPaths;
import io.orrery.dvm.protocol.DvmAddress;
import io.orrery.dvm.protocol.DvmFinder;
import io.orrery.dvm.server.BatchScript;
import io.orrery.dvm.server.DvmServer;
import io.orrery.headline.Headline;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.linux.process.Spawn;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.Reasons;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** {@code orrery dvm start}: becomes the DVM, or starts a process that does and waits until that is ready. */
final class DvmStart {
    private final Invocation invocation;
    private final DvmAddress address;

    DvmStart(Invocation invocation, DvmFinder finder) {
        this.invocation = invocation;
        address = finder.toStart();
    }

    int execute(Orrery orrery, Selector selector, Path home) throws IOException {
        // Only the process that becomes the DVM gives the options' warnings.
        if (!StartOptions.parse(invocation.silenced()).foreground) {
            return startInBackground(home);
        }
        JobLine line = StartOptions.parse(invocation);
        Optional<Path> log = Optional.of(line.log)
                .filter(name -> !name.isEmpty())
                .map(name -> RawText.resolve(invocation.directory(), name));
        log.ifPresent(DvmStart::requireWritable);
        Optional<BatchScript> batchScript = BatchScript.ofSlurm(invocation.environment());
        DvmAddress.Listeners listeners = address.listen();
        DvmSpec spec = line.toMachine().withName(address.name()).withWarnings(invocation::warn);
        try (Dvm dvm = orrery.start(spec)) {
            reportName(line.uriReport);
            // Starting it has given the warnings.
            Settings settings =
                    selector.settings(spec.parameters(), spec.environment(), spec.directory(), warning -> {});
            var server = new DvmServer(listeners, dvm, line, settings);
            batchScript.ifPresent(script -> script.onExit(server::endServing));
            server.serve(() -> {
                invocation.printError(readyLine() + "\n");
                log.ifPresent(DvmStart::logTo);
                invocation.invoker().showLog();
            });
        }
        return 0;
    }

    private void reportName(String file) {
        try {
            if (file.equals("-") || file.equals("+")) {
                invocation.printError(address + "\n");
            } else if (!file.isEmpty()) {
                Files.writeString(RawText.resolve(invocation.directory(), file), address + "\n");
            }
        } catch (IOException e) {
            throw new ProblemException(
                    "cannot write the DVM's name to " + file, Reasons.of(e), "check the path and its permissions");
        }
    }

    private String readyLine() {
        return "orrery: the DVM '" + address.name() + "' is ready";
    }

    private static void requireWritable(Path log) {
        if (Files.isDirectory(log)
                || Files.isSymbolicLink(log)
                || !Files.isWritable(Files.exists(log) ? log : log.resolveSibling("."))) {
            throw new ProblemException(
                    Headline.CANNOT_WRITE.with("the log " + log),
                    "",
                    "give --log a file that you can write to, and not a link");
        }
    }

    private static void logTo(Path log) {
        try {
            Descriptors.logTo(log);
        } catch (SystemError e) {
            throw new ProblemException(
                    Headline.CANNOT_WRITE.with("the log " + log),
                    Reasons.of(e),
                    "give --log a file that you can write to");
        }
    }

    private int startInBackground(Path home) throws IOException {
        String script = RawText.of(home.resolve("libexec/orrery"));
        var command = new ArrayList<>(List.of(script, "dvm", "start", "--foreground", "--log", "/dev/null"));
        invocation.arguments().forEach(word -> command.add(ClientPaths.of(ThisProcess.id(), word)));
        int[] pipe = Descriptors.pipe();
        Child dvm = new Spawn(
                        script,
                        command,
                        invocation.environment(),
                        RawText.of(invocation.directory()),
                        List.of(Descriptors.NONE, pipe[1], pipe[1]))
                .startInOwnSession();
        Descriptors.close(pipe[1]);
        invocation.invoker().onSignal(signal -> ProcessGroups.signal(dvm.pid(), Signals.TERM));
        try (var said = new BufferedReader(new InputStreamReader(DescriptorInput.owning(pipe[0]), ISO_8859_1))) {
            for (String line = said.readLine(); line != null; line = said.readLine()) {
                boolean ready = line.equals(readyLine());
                if (!ready || invocation.invoker().errorIsTerminal()) {
                    invocation.printError(RawText.decode((line + "\n").getBytes(ISO_8859_1)));
                }
                if (ready) {
                    return 0;
                }
            }
        }
        return ExitStatus.FAILED;
    }
}
