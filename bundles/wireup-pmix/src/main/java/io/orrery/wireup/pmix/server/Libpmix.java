package io.orrery.wireup.pmix.server;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The calls into libpmix. It uses only functions and layouts that versions 4 to 6 share. */
final class Libpmix {
    static final int SUCCESS = 0;
    static final int NOT_SUPPORTED = -47;
    /** What a call returns when it has finished without using its callback. */
    static final int DONE = -157;

    static final int PROC_BYTES = 260;
    static final int PROC_RANK_OFFSET = 256;
    /** Versions before 4.1 lack the encoding that the ranks are told to speak. */
    private static final Pattern SERVING_VERSION = Pattern.compile("\\D*(4\\.[1-9]|[5-9]\\.|[1-9]\\d+\\.)");

    private final NativeLibrary library;
    private final NativeLibrary libc = NativeLibrary.getInstance("libc.so.6");

    /** @throws UnsatisfiedLinkError if it cannot be loaded, or is too old */
    Libpmix(String name) {
        library = NativeLibrary.getInstance(name);
        String version = version();
        if (!SERVING_VERSION.matcher(version).lookingAt()) {
            // Otherwise the next one to be loaded would call this one's functions.
            library.close();
            throw new UnsatisfiedLinkError(name + " is " + version + ", and libpmix 4.1 or later is needed");
        }
    }

    /** Returns text such as {@code OpenPMIx 4.2.2 (PMIx Standard: 4.2)}. */
    private String version() {
        try {
            return library.getFunction("PMIx_Get_version").invokeString(new Object[0], false);
        } catch (UnsatisfiedLinkError e) {
            return "another library";
        }
    }

    /** A call that libpmix refused. */
    static final class Refusal extends Exception {
        private static final long serialVersionUID = 1;

        Refusal(String message) {
            super(message);
        }
    }

    /** Sets a variable of this process's environment. */
    void setVariable(String name, String value) {
        libc.getFunction("setenv").invokeInt(new Object[] {name, value, 1});
    }

    void initServer(Pointer module, List<Info> info) throws Refusal {
        try (var array = new InfoArray(info)) {
            call("PMIx_server_init", module, array.first, array.size);
        }
    }

    void registerNamespace(String namespace, int localRanks, List<Info> info) throws Refusal {
        try (var array = new InfoArray(info)) {
            call("PMIx_server_register_nspace", proc(namespace, 0), localRanks, array.first, array.size, null, null);
        }
    }

    void registerClient(String namespace, int rank) throws Refusal {
        int user = libc.getFunction("geteuid").invokeInt(new Object[0]);
        int group = libc.getFunction("getegid").invokeInt(new Object[0]);
        call("PMIx_server_register_client", proc(namespace, rank), user, group, null, null, null);
    }

    void requestData(String namespace, int rank, Pointer callback, Pointer context) throws Refusal {
        call("PMIx_server_dmodex_request", proc(namespace, rank), callback, context);
    }

    void deregisterClient(String namespace, int rank) {
        library.getFunction("PMIx_server_deregister_client")
                .invokeVoid(new Object[] {proc(namespace, rank), null, null});
    }

    /** The entries must live until the callback. Returns false if there will be none. */
    boolean notify(int code, Pointer source, byte range, InfoArray info, Pointer callback, Pointer context) {
        Object[] arguments = {code, source, range, info.size == 0 ? null : info.first, info.size, callback, context};
        return library.getFunction("PMIx_Notify_event").invokeInt(arguments) == SUCCESS;
    }

    void deregisterNamespace(String namespace) {
        library.getFunction("PMIx_server_deregister_nspace").invokeVoid(new Object[] {proc(namespace, 0), null, null});
    }

    /** Returns the port that the server listens on, which it tells only through a client's environment. */
    int port(String namespace, int rank) throws Refusal {
        var environment = new PointerByReference();
        call("PMIx_server_setup_fork", proc(namespace, rank), environment);
        String uri = "";
        for (Pointer entry : environment.getValue().getPointerArray(0)) {
            String variable = entry.getString(0);
            uri = variable.startsWith("PMIX_SERVER_URI") ? variable : uri;
            free(entry);
        }
        free(environment.getValue());
        if (!uri.contains("tcp4://127.0.0.1:")) {
            throw new Refusal("it does not listen on 127.0.0.1: " + uri);
        }
        return Integer.parseInt(uri.substring(uri.lastIndexOf(':') + 1));
    }

    /** Calls a pmix_op_cbfunc_t. */
    void complete(Pointer callback, int status, @Nullable Pointer context) {
        com.sun.jna.Function.getFunction(callback).invokeVoid(new Object[] {status, context});
    }

    /** Calls a pmix_modex_cbfunc_t with a copy of the parts in one block, which libpmix frees when it is done. */
    void completeWithData(Pointer callback, int status, List<byte[]> parts, @Nullable Pointer context) {
        long size = parts.stream().mapToLong(part -> part.length).sum();
        Pointer copy = size == 0 ? null : new Pointer(Native.malloc(size));
        if (copy != null) {
            if (Pointer.nativeValue(copy) == 0) {
                throw new OutOfMemoryError("no native memory is left");
            }
            long offset = 0;
            for (byte[] part : parts) {
                copy.write(offset, part, 0, part.length);
                offset += part.length;
            }
        }
        Pointer release = copy == null ? null : libc.getFunction("free");
        com.sun.jna.Function.getFunction(callback)
                .invokeVoid(new Object[] {status, copy, size, context, release, copy});
    }

    /** Calls a pmix_lookup_cbfunc_t, which copies the entries. */
    void completeWithEntries(Pointer callback, int status, List<Info> entries, Pointer context) {
        try (Memory array = Structs.published(entries)) {
            com.sun.jna.Function.getFunction(callback)
                    .invokeVoid(
                            new Object[] {status, entries.isEmpty() ? null : array, (long) entries.size(), context});
        }
    }

    /** Calls a pmix_info_cbfunc_t. The entries must live until it calls the release function. */
    void completeWithInfo(Pointer callback, int status, InfoArray info, Pointer context, Pointer release, Pointer key) {
        com.sun.jna.Function.getFunction(callback)
                .invokeVoid(
                        new Object[] {status, info.size == 0 ? null : info.first, info.size, context, release, key});
    }

    /** Calls a pmix_spawn_cbfunc_t. */
    void completeWithNamespace(Pointer callback, int status, String namespace, Pointer context) {
        com.sun.jna.Function.getFunction(callback).invokeVoid(new Object[] {status, proc(namespace, 0), context});
    }

    void free(Pointer memory) {
        Native.free(Pointer.nativeValue(memory));
    }

    static Pointer proc(String namespace, int rank) {
        var proc = new Memory(PROC_BYTES);
        proc.clear();
        proc.setString(0, namespace);
        proc.setInt(PROC_RANK_OFFSET, rank);
        return proc;
    }

    private void call(String function, @Nullable Object... arguments) throws Refusal {
        int status = library.getFunction(function).invokeInt(arguments);
        if (status != SUCCESS && status != DONE) {
            throw new Refusal(function + " failed: "
                    + library.getFunction("PMIx_Error_string").invokeString(new Object[] {status}, false));
        }
    }
}
