package io.orrery.pmix.ext;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Callback;
import com.sun.jna.CallbackThreadInitializer;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import io.orrery.pmi.CLibrary;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The calls of a PMIx client, with only the layouts that versions 4 and 5 share. */
final class PmixCalls {
    static final int WILDCARD = -2;

    private static final int NOT_FOUND = -46;
    private static final int DONE = -157;
    private static final byte GLOBAL = 3;
    private static final short BOOL = 1;
    private static final short STRING = 3;
    private static final short BYTES = 27;
    private static final int PROC_BYTES = 260;
    private static final int RANK_OFFSET = 256;
    private static final int VALUE_BYTES = 32;
    private static final int DATA_OFFSET = 8;
    private static final int INFO_BYTES = 552;
    private static final int INFO_VALUE_OFFSET = 520;
    private static final int PDATA_VALUE_OFFSET = 776;

    public interface Completion extends Callback {
        void invoke(int status, Pointer context);
    }

    final String namespace;
    final int rank;

    private final CLibrary pmix;
    private final Map<Long, CompletableFuture<Void>> pending = new ConcurrentHashMap<>();
    private final Completion completion = (status, context) -> complete(Pointer.nativeValue(context), status);
    private long lastFence;

    PmixCalls(CLibrary pmix) {
        this.pmix = pmix;
        Memory self = zeroed(PROC_BYTES);
        pmix.call("PMIx_Init", self, null, 0L);
        namespace = self.getString(0);
        rank = self.getInt(RANK_OFFSET);
        Native.setCallbackThreadInitializer(completion, new CallbackThreadInitializer(true, true, "libpmix"));
    }

    Optional<Integer> number(int of, String key) {
        return get(of, key, true, value -> value.getInt(DATA_OFFSET));
    }

    Optional<String> text(int of, String key) {
        return get(of, key, true, value -> value.getPointer(DATA_OFFSET).getString(0));
    }

    byte[] bytes(int of, String key) {
        return get(
                        of,
                        key,
                        false,
                        value -> value.getPointer(DATA_OFFSET)
                                .getByteArray(0, (int) value.getLong(DATA_OFFSET + Long.BYTES)))
                .orElseThrow(() -> CLibrary.failure("PMIx_Get of " + key + " from rank " + of, NOT_FOUND));
    }

    /** @param optional whether to look only at what has arrived, and not to wait for the server */
    private <T> Optional<T> get(int of, String key, boolean optional, Function<Pointer, T> read) {
        var found = new PointerByReference();
        int status = pmix.status(
                "PMIx_Get",
                procs(new int[] {of}),
                key,
                optional ? flag("pmix.optional") : null,
                optional ? 1L : 0L,
                found);
        if (status != 0 && status != NOT_FOUND) {
            throw CLibrary.failure("PMIx_Get of " + key, status);
        }
        if (status != 0) {
            return Optional.empty();
        }
        Pointer value = found.getValue();
        T result = read.apply(value);
        if (value.getShort(0) == STRING || value.getShort(0) == BYTES) {
            Native.free(value.getLong(DATA_OFFSET));
        }
        Native.free(Pointer.nativeValue(value));
        return Optional.of(result);
    }

    /** The bytes must not be empty. */
    void put(String key, byte[] bytes) {
        try (var data = new Memory(bytes.length);
                Memory value = zeroed(VALUE_BYTES)) {
            data.write(0, bytes, 0, bytes.length);
            value.setShort(0, BYTES);
            value.setPointer(DATA_OFFSET, data);
            value.setLong(DATA_OFFSET + Long.BYTES, bytes.length);
            pmix.call("PMIx_Put", GLOBAL, key, value);
        }
    }

    CompletableFuture<Void> commitAndFence(int[] ranks) {
        pmix.call("PMIx_Commit");
        var fence = new CompletableFuture<Void>();
        pending.put(++lastFence, fence);
        int status = pmix.status(
                "PMIx_Fence_nb",
                procs(ranks),
                (long) ranks.length,
                flag("pmix.collect"),
                1L,
                completion,
                new Pointer(lastFence));
        if (status != 0) {
            complete(lastFence, status == DONE ? 0 : status);
        }
        return fence;
    }

    private void complete(long fence, int status) {
        CompletableFuture<Void> waiting = requireNonNull(pending.remove(fence));
        if (status == 0) {
            waiting.complete(null);
        } else {
            waiting.completeExceptionally(CLibrary.failure("PMIx_Fence", status));
        }
    }

    void publish(String service, String port) {
        try (Memory info = zeroed(INFO_BYTES);
                Memory text = zeroed(port.length() + 1)) {
            text.setString(0, port);
            info.setString(0, service);
            info.setShort(INFO_VALUE_OFFSET, STRING);
            info.setPointer(INFO_VALUE_OFFSET + DATA_OFFSET, text);
            pmix.call("PMIx_Publish", info, 1L);
        }
    }

    Optional<String> lookup(String service) {
        Memory data = zeroed(PDATA_VALUE_OFFSET + VALUE_BYTES);
        data.setString(PROC_BYTES, service);
        int status = pmix.status("PMIx_Lookup", data, 1L, null, 0L);
        if (status != 0 && status != NOT_FOUND) {
            throw CLibrary.failure("PMIx_Lookup", status);
        }
        return status == 0 && data.getShort(PDATA_VALUE_OFFSET) == STRING
                ? Optional.of(data.getPointer(PDATA_VALUE_OFFSET + DATA_OFFSET).getString(0))
                : Optional.empty();
    }

    void unpublish(String service) {
        pmix.call("PMIx_Unpublish", new String[] {service}, null, 0L);
    }

    void abort(int status, String message) {
        pmix.status("PMIx_Abort", status, message, null, 0L);
    }

    void close() {
        pmix.call("PMIx_Finalize", null, 0L);
    }

    private Memory procs(int[] ranks) {
        Memory procs = zeroed(PROC_BYTES * ranks.length);
        for (int i = 0; i < ranks.length; i++) {
            procs.setString((long) i * PROC_BYTES, namespace);
            procs.setInt((long) i * PROC_BYTES + RANK_OFFSET, ranks[i]);
        }
        return procs;
    }

    private static Memory flag(String key) {
        Memory info = zeroed(INFO_BYTES);
        info.setString(0, key);
        info.setShort(INFO_VALUE_OFFSET, BOOL);
        info.setByte(INFO_VALUE_OFFSET + DATA_OFFSET, (byte) 1);
        return info;
    }

    private static Memory zeroed(int size) {
        var memory = new Memory(size);
        memory.clear();
        return memory;
    }
}
