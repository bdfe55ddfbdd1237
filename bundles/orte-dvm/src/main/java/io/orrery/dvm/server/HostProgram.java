package io.orrery.dvm.server;

import io.orrery.api.DvmSpec;
import io.orrery.base.RawText;
import io.orrery.command.Invocation;
import io.orrery.command.Invoker;
import io.orrery.linux.process.Limits;
import io.orrery.linux.process.ThisProcess;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A program that embeds a DVM, in the place of the process where {@code dvm start} was typed. Its signals, its terminal and its exit stay its own. */
final class HostProgram implements Invoker {
    private HostProgram() {}

    /** What is printed as an error goes to the DVM's warnings. */
    static Invocation invocation(DvmSpec dvm) {
        var warnings = new ByteArrayOutputStream() {
            @Override
            public void write(byte[] text) {
                dvm.warnings().accept(RawText.decode(text).strip());
            }
        };
        return new Invocation(
                "dvm start",
                List.of(),
                dvm.environment(),
                dvm.directory(),
                InputStream.nullInputStream(),
                OutputStream.nullOutputStream(),
                warnings,
                false,
                new HostProgram());
    }

    @Override
    public void onSignal(@Nullable IntConsumer receiver) {}

    @Override
    public void catchSignal(int signal) {}

    @Override
    public int pid() {
        return ThisProcess.id();
    }

    @Override
    public void suspend() {}

    @Override
    public void exit(int status) {}

    @Override
    public boolean errorIsTerminal() {
        return false;
    }

    @Override
    public Limits limits() {
        return Limits.INHERITED;
    }

    @Override
    public int terminalSize() {
        return 0;
    }

    @Override
    public String localPath(String path) {
        return path;
    }
}
