package io.orrery.wireup.pmix.server;

import com.sun.jna.NativeLibrary;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.StringJoiner;

/**
 * Hosts libpmix's server and obeys the node, which is at the other end of standard input and output. It has a process
 * to itself because libpmix keeps process-wide state, cannot be restarted, leaks with each job and can abort.
 */
public final class ServerMain {
    /** Among the libraries to try, this stands for the one that the ranks have loaded. */
    public static final String RANKS_LIBRARY = "the program's own";

    /** The server's own name. Ranks are told it before the server exists. */
    public static final String NAMESPACE = "orrery-pmix";

    private static final int CHUNK_BYTES = 64 * 1024;

    private final OutputStream toNode = new FileOutputStream(FileDescriptor.out);

    private ServerMain() {}

    /** The arguments are a private directory, the node's name, the first job's name, and the libraries to try. */
    public static void main(String[] arguments) throws IOException {
        try {
            new ServerMain()
                    .serve(
                            arguments[0],
                            arguments[1],
                            arguments[2],
                            List.of(arguments).subList(3, arguments.length));
        } catch (RuntimeException | LinkageError e) {
            System.err.println(e);
        } finally {
            // The JVM's own exit would wait for libpmix's threads.
            NativeLibrary.getInstance("libc.so.6").getFunction("_exit").invokeVoid(new Object[] {1});
        }
    }

    private void serve(String directory, String host, String job, List<String> libraries) throws IOException {
        var failures = new StringJoiner("\n");
        for (String library : libraries) {
            try {
                var pmix = library.equals(RANKS_LIBRARY) ? new RanksLibpmix().load(job) : new Libpmix(library);
                var module = new HostModule(pmix, this::send);
                pmix.initServer(
                        module.struct(),
                        List.of(
                                Info.string("pmix.srvr.tmpdir", directory),
                                Info.string("pmix.sys.tmpdir", directory),
                                Info.string("pmix.srv.nspace", NAMESPACE),
                                Info.rank("pmix.srv.rank", 0),
                                Info.string("pmix.hname", host),
                                Info.bool("pmix.srvr.tool", false)));
                obey(pmix, module);
                return;
            } catch (UnsatisfiedLinkError e) {
                // JNA's first line repeats the name, and its second is what dlopen said.
                List<String> lines = String.valueOf(e.getMessage()).lines().toList();
                failures.add(lines.size() > 1 ? lines.get(1) : lines.get(0));
            } catch (Libpmix.Refusal e) {
                failures.add(library + ": " + e.getMessage());
                break;
            }
        }
        send(Control.saying(Control.Kind.UNAVAILABLE, "", failures.toString()));
    }

    private void obey(Libpmix pmix, HostModule module) throws IOException {
        var reader = new Control.Reader();
        byte[] buffer = new byte[CHUNK_BYTES];
        for (int count = System.in.read(buffer); count > 0; count = System.in.read(buffer)) {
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
