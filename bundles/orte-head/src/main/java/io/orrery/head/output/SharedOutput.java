package io.orrery.head.output;

import io.orrery.api.Output;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Lets the tasks of an array write to one owner's streams, which expect one thread at a time. */
public final class SharedOutput {
    private SharedOutput() {}

    @SuppressWarnings("ReferenceEquality") // One stream for both channels must stay one.
    private Output of(Output output) {
        if (output instanceof Output.Merged merged) {
            OutputStream out = new Locked(merged.out());
            return new Output.Merged(
                    out, merged.err() == merged.out() ? out : new Locked(merged.err()), merged.terminal());
        }
        if (output instanceof Output.Raw raw) {
            return new Output.Raw((rank, channel, bytes) -> {
                synchronized (this) {
                    raw.sink().write(rank, channel, bytes);
                }
            });
        }
        return new Output.PerRank((rank, channel) -> {
            synchronized (this) {
                return new Locked(((Output.PerRank) output).streams().open(rank, channel));
            }
        });
    }

    public static Output around(Output output) {
        return new SharedOutput().of(output);
    }

    private final class Locked extends FilterOutputStream {
        Locked(OutputStream out) {
            super(out);
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value});
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            synchronized (SharedOutput.this) {
                out.write(bytes, offset, length);
            }
        }

        @Override
        public void flush() throws IOException {
            synchronized (SharedOutput.this) {
                out.flush();
            }
        }
    }
}
