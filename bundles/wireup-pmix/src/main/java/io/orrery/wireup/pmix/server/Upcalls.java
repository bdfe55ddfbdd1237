package io.orrery.wireup.pmix.server;

import com.sun.jna.Callback;
import com.sun.jna.Pointer;
import org.jspecify.annotations.Nullable;

/** The C types of the functions that libpmix calls. JNA needs them public. */
public final class Upcalls {
    private Upcalls() {}

    /** A request about one process: for its data, or from it to publish. */
    public interface Request extends Callback {
        int invoke(Pointer proc, @Nullable Pointer info, long infoCount, Pointer callback, Pointer context);
    }

    public interface Found extends Callback {
        void invoke(int status, @Nullable Pointer data, long size, Pointer context);
    }

    public interface ClientEvent extends Callback {
        int invoke(Pointer proc, Pointer object, @Nullable Pointer callback, Pointer context);
    }

    public interface Abort extends Callback {
        int invoke(
                Pointer proc,
                Pointer object,
                int status,
                @Nullable String message,
                Pointer procs,
                long count,
                Pointer callback,
                Pointer context);
    }

    public interface Fence extends Callback {
        int invoke(
                Pointer procs,
                long count,
                Pointer info,
                long infoCount,
                @Nullable Pointer data,
                long size,
                Pointer callback,
                Pointer context);
    }

    public interface Connect extends Callback {
        int invoke(Pointer procs, long count, Pointer info, long infoCount, Pointer callback, Pointer context);
    }

    public interface Keys extends Callback {
        int invoke(
                Pointer proc,
                @Nullable Pointer keys,
                @Nullable Pointer info,
                long infoCount,
                Pointer callback,
                Pointer context);
    }

    /** A spawn or a job control, each of which has two arrays. */
    public interface TwoArrays extends Callback {
        int invoke(
                Pointer proc,
                @Nullable Pointer first,
                long firstCount,
                Pointer second,
                long secondCount,
                Pointer callback,
                Pointer context);
    }
}
