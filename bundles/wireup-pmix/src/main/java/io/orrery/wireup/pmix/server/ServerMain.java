package io.orrery.wireup.pmix.server;

import com.sun.jna.NativeLibrary;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Hosts libpmix's server and obeys the node, which is at the other end of two streams. But for an {@link InProcessServer}, it has a
 * process to itself, because libpmix keeps process-wide state, cannot be restarted, leaks with each job and can abort.
 */
public final class ServerMain {
    /** Among the libraries to try, this stands for the one that the ranks have loaded. */
    public static final String RANKS_LIBRARY = "the program's own";

    /** The server's own name. Ranks are told it before the server exists. */
    public static final String NAMESPACE = "orrery-pmix";

    private static final int CHUNK_BYTES = 64 * 1024;

    private final InputStream fromNode;
    private final OutputStream toNode;
    private final String directory;
    private final String host;
    private final boolean sharesTopology;

    /** libpmix's threads call it for as long as the process lives, so it must not be collected. */
    private @Nullable HostModule module;

    /** The arguments are a private directory, the node's name, and whether ranks get the server's view of the hardware. */
    ServerMain(InputStream fromNode, OutputStream toNode, List<String> arguments) {
        this.fromNode = fromNode;
        this.toNode = toNode;
        directory = arguments.get(0);
        host = arguments.get(1);
        sharesTopology = Boolean.parseBoolean(arguments.get(2));
    }

    /** After the constructor's arguments come the first job's name, and the libraries to try. */
    public static void main(String[] arguments) throws IOException {
        try {
            new ServerMain(System.in, new FileOutputStream(FileDescriptor.out), List.of(arguments))
                    .serveFirstOf(List.of(arguments).subList(4, arguments.length), arguments[3]);
        } catch (RuntimeException | LinkageError e) {
            System.err.println(e);
        } finally {
            // The JVM's own exit would wait for libpmix's threads.
            NativeLibrary.getInstance("libc.so.6").getFunction("_exit").invokeVoid(new Object[] {1});
        }
    }

    private void serveFirstOf(List<String> libraries, String job) throws IOException {
        var failures = new StringJoiner("\n");
        for (String library : libraries) {
            try {
                serve(library.equals(RANKS_LIBRARY) ? new RanksLibpmix().load(job) : new Libpmix(library), library);
                return;
            } catch (UnsatisfiedLinkError e) {
                // JNA's first line repeats the name, and its second is what dlopen said.
                List<String> lines = String.valueOf(e.getMessage()).lines().toList();
                failures.add(lines.size() > 1 ? lines.get(1) : lines.get(0));
            }
        }
        send(Control.saying(Control.Kind.UNAVAILABLE, "", failures.toString()));
    }

    /** Returns when the node has hung up. */
    void serve(Libpmix pmix, String library) throws IOException {
        module = new HostModule(pmix, this::send);
        try {
            pmix.initServer(
                    module.struct(),
                    List.of(
                            Info.string("pmix.srvr.tmpdir", directory),
                            Info.string("pmix.sys.tmpdir", directory),
                            Info.string("pmix.srv.nspace", NAMESPACE),
                            Info.rank("pmix.srv.rank", 0),
                            Info.string("pmix.hname", host),
                            Info.bool("pmix.srvr.share", sharesTopology),
                            Info.bool("pmix.srvr.tool", false)));
            obey(pmix, module);
        } catch (Libpmix.Refusal e) {
            send(Control.saying(Control.Kind.UNAVAILABLE, "", library + ": " + e.getMessage()));
        }
    }

    private void obey(Libpmix pmix, HostModule module) throws IOException {
        var reader = new Control.Reader();
        byte[] buffer = new byte[CHUNK_BYTES];
        for (int count = fromNode.read(buffer); count > 0; count = fromNode.read(buffer)) {
            ByteBuffer in = ByteBuffer.wrap(buffer, 0, count);
            for (Control message = reader.next(in); message != null; message = reader.next(in)) {
                obey(message, pmix, module);
            }
        }
    }

    /** The server has other jobs, so what is thrown here fails only the one that the message is about. */
    private void obey(Control message, Libpmix pmix, HostModule module) {
        try {
            switch (message.kind()) {
                case REGISTER -> register(pmix, module, message);
                case LOOK_UP -> module.lookUp(message);
                case DEREGISTER_CLIENT -> pmix.deregisterClient(message.namespace(), message.rank());
                case ANSWER -> module.onAnswer(message);
                case NOTIFY -> module.notifyClients(message);
                case DEREGISTER -> {
                    module.forget(message.namespace());
                    pmix.deregisterNamespace(message.namespace());
                }
                default -> throw new IllegalStateException("the node sent " + message.kind());
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            send(Control.saying(Control.Kind.REFUSED, message.namespace(), e.toString()));
        }
    }

    private void register(Libpmix pmix, HostModule module, Control message) {
        String namespace = message.namespace();
        List<Info> info = message.info();
        List<Integer> localRanks = Info.find(info, Info.LOCAL_PROCESSES).stream()
                .flatMap(procs -> procs.entries().stream())
                .map(Info::number)
                .toList();
        try {
            pmix.registerNamespace(namespace, localRanks.size(), info);
            for (int rank : localRanks) {
                pmix.registerClient(namespace, rank);
            }
            if (!localRanks.isEmpty()) {
                module.onRegistered(namespace);
                send(Control.of(Control.Kind.REGISTERED, namespace, 0, pmix.port(namespace, localRanks.get(0))));
            }
        } catch (Libpmix.Refusal e) {
            send(Control.saying(Control.Kind.REFUSED, namespace, String.valueOf(e.getMessage())));
        }
    }

    private synchronized void send(Control message) {
        try {
            Control fitting =
                    Control.fits(message.size()) ? message : Control.tooLarge(message.namespace(), message.size());
            for (byte[] array : fitting.encode()) {
                // The stream would copy a whole array into native memory first.
                for (int at = 0; at < array.length; at += CHUNK_BYTES) {
                    toNode.write(array, at, Math.min(CHUNK_BYTES, array.length - at));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
