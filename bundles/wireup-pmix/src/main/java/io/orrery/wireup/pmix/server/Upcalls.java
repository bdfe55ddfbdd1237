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

    public interface Event extends Callback {
        int invoke(
                int code,
                Pointer source,
                byte range,
                @Nullable Pointer info,
                long infoCount,
                @Nullable Pointer callback,
                Pointer context);
    }

    public interface Log extends Callback {
        void invoke(
                @Nullable Pointer source,
                @Nullable Pointer texts,
                long textCount,
                @Nullable Pointer info,
                long infoCount,
                @Nullable Pointer callback,
                Pointer context);
    }

    public interface Query extends Callback {
        int invoke(Pointer proc, Pointer queries, long count, Pointer callback, Pointer context);
    }

    public interface Group extends Callback {
        int invoke(
                int operation,
                Pointer name,
                @Nullable Pointer procs,
                long count,
                @Nullable Pointer info,
                long infoCount,
                Pointer callback,
                Pointer context);
    }

    /** libpmix has finished with what a callback was given. */
    public interface Release extends Callback {
        void invoke(Pointer context);
    }

    /** libpmix has finished an operation. */
    public interface Done extends Callback {
        void invoke(int status, Pointer context);
    }
}
