package io.orrery.wireup.pmix.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.CallbackThreadInitializer;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pmix_server_module_t: what libpmix asks of its host. Calls arrive on libpmix's thread, and go to the node. */
final class HostModule {
    /** More than any version's struct; the slots that stay null are what we do not support. */
    private static final int MODULE_BYTES = 512;

    private static final int CONNECTED_SLOT = 0;
    private static final int FINALIZED_SLOT = 1;
    private static final int ABORT_SLOT = 2;
    private static final int FENCE_SLOT = 3;
    private static final int FETCH_SLOT = 4;
    private static final int PUBLISH_SLOT = 5;
    private static final int SEEK_SLOT = 6;
    private static final int UNPUBLISH_SLOT = 7;
    private static final int SPAWN_SLOT = 8;
    private static final int CONNECT_SLOT = 9;
    private static final int DISCONNECT_SLOT = 10;
    private static final int EVENT_SLOT = 14;
    private static final int QUERY_SLOT = 15;
    private static final int LOG_SLOT = 17;
    private static final int JOB_CONTROL_SLOT = 19;
    private static final int GROUP_SLOT = 25;

    private static final int DESTRUCT = 1;

    /** The range of an event that is meant for the launcher alone. */
    private static final byte TO_LAUNCHER = 1;

    /** A call of libpmix that waits for the node's answer. */
    private record Pending(String namespace, Consumer<Control> completion) {}

    private final Libpmix pmix;
    private final Consumer<Control> node;
    private final Memory struct = new Memory(MODULE_BYTES);
    /** JNA frees a callback's trampoline once the object is collected. */
    private final List<Callback> installed = new ArrayList<>();

    private final Map<Long, Pending> pending = new ConcurrentHashMap<>();
    private final Map<Long, Control> lookUps = new ConcurrentHashMap<>();
    /** The namespaces that have clients here. */
    private final Set<String> served = ConcurrentHashMap.newKeySet();

    /** The arrays that libpmix still reads. */
    private final Map<Long, InfoArray> lent = new ConcurrentHashMap<>();

    private final Pointer released = keep((Upcalls.Release) this::takeBack);
    private final Pointer notified = keep((Upcalls.Done) (status, key) -> takeBack(key));
    private final Pointer found;
    private final AtomicLong lastToken = new AtomicLong();

    HostModule(Libpmix pmix, Consumer<Control> node) {
        this.pmix = pmix;
        this.node = node;
        struct.clear();
        install(CONNECTED_SLOT, (Upcalls.ClientEvent) (proc, object, callback, context) -> {
            node.accept(Control.of(Control.Kind.CONNECTED, proc.getString(0), rankOf(proc), 0));
            return Libpmix.DONE;
        });
        // The rank waits for the answer, so the node knows that it finalized before it can exit.
        install(FINALIZED_SLOT, (Upcalls.ClientEvent) (proc, object, callback, context) ->
                ask(Control.Kind.FINALIZED, proc, 0, new byte[0], plain(callback, context)));
        install(ABORT_SLOT, (Upcalls.Abort) (proc, object, status, message, procs, count, callback, context) -> ask(
                Control.Kind.ABORT,
                proc,
                status,
                Objects.requireNonNullElse(message, "").getBytes(UTF_8),
                plain(callback, context)));
        install(FENCE_SLOT, (Upcalls.Fence) (procs, count, info, infoCount, data, size, callback, context) -> {
            byte[] contribution = data == null || !Control.fits(size) ? new byte[0] : data.getByteArray(0, (int) size);
            if (data != null) {
                pmix.free(data);
            }
            if (!Control.fits(size)) {
                // The node ends the job, so the ranks need no answer.
                node.accept(Control.tooLarge(ownerOf(Structs.procs(procs, count)), size));
                return Libpmix.SUCCESS;
            }
            return gather(Control.Kind.FENCE, procs, count, contribution, withData(callback, context));
        });
        installDynamics();
        install(FETCH_SLOT, (Upcalls.Request) (proc, info, infoCount, callback, context) ->
                ask(Control.Kind.FETCH, proc, 0, new byte[0], withData(callback, context)));
        found = keep((Upcalls.Found) (status, data, size, context) -> {
            Control request = lookUps.remove(Pointer.nativeValue(context));
            if (request != null && !Control.fits(size)) {
                node.accept(Control.tooLarge(request.namespace(), size));
            } else if (request != null) {
                node.accept(new Control(
                        Control.Kind.FOUND,
                        request.namespace(),
                        request.value(),
                        status,
                        request.token(),
                        data == null ? List.of() : List.of(data.getByteArray(0, (int) size))));
            }
        });
        installServices();
    }

    private void installServices() {
        install(LOG_SLOT, (Upcalls.Log) (source, texts, textCount, info, infoCount, callback, context) -> {
            if (source != null && served.contains(source.getString(0))) {
                byte[] entries = both(Structs.infos(texts, textCount), Structs.infos(info, infoCount));
                ask(Control.Kind.LOG, source, 0, entries, plain(callback, context));
            } else if (callback != null) {
                pmix.complete(callback, Libpmix.NOT_SUPPORTED, context);
            }
        });
        install(EVENT_SLOT, (Upcalls.Event) (code, source, range, info, infoCount, callback, context) -> {
            List<Info> entries = Structs.infos(info, infoCount).stream()
                    .filter(entry -> entry.isWhole() || !entry.isDirective())
                    .toList();
            if (range == TO_LAUNCHER || !entries.stream().allMatch(Info::isWhole)) {
                return Libpmix.NOT_SUPPORTED;
            }
            if (served.contains(source.getString(0))) {
                node.accept(new Control(
                        Control.Kind.NOTIFY,
                        source.getString(0),
                        rankOf(source),
                        code,
                        range,
                        List.of(Info.encode(entries))));
            }
            // libpmix 4.2 answers the client without waiting, and would answer again in the callback.
            return Libpmix.DONE;
        });
        install(QUERY_SLOT, (Upcalls.Query) (proc, queries, count, callback, context) -> ask(
                Control.Kind.QUERY,
                proc,
                0,
                Info.encode(Structs.queries(queries, count)),
                withInfo(callback, context)));
        install(JOB_CONTROL_SLOT, (Upcalls.TwoArrays) (proc, targets, count, info, infoCount, callback, context) -> ask(
                Control.Kind.JOB_CONTROL,
                proc.getString(0),
                rankOf(proc),
                0,
                List.of(Info.encode(Structs.procs(targets, count)), Info.encode(Structs.infos(info, infoCount))),
                withInfo(callback, context)));
        install(GROUP_SLOT, (Upcalls.Group) (operation, name, procs, count, info, infoCount, callback, context) -> {
            List<Info> members = Structs.procs(procs, count);
            List<Info> directives = Structs.infos(info, infoCount);
            // Each node must know all members from the start.
            if (members.isEmpty()
                    || operation > DESTRUCT
                    || Info.isSet(directives, "pmix.grp.add")
                    || Info.isSet(directives, "pmix.grp.btstrp")) {
                return Libpmix.NOT_SUPPORTED;
            }
            // libpmix 5 asks twice about a destruct that it takes for local, unless it is answered at once. It may be
            // wrong about that, so the other nodes are told all the same.
            boolean atOnce = operation == DESTRUCT && Info.isSet(directives, "pmix.grp.lcl");
            byte[] entries = both(List.of(Info.string(Info.GROUP_NAME, name.getString(0, UTF_8.name()))), directives);
            ask(
                    Control.Kind.GROUP,
                    ownerOf(members),
                    0,
                    operation,
                    List.of(Info.encode(members), entries),
                    atOnce ? answer -> {} : withInfo(callback, context));
            return atOnce ? Libpmix.DONE : Libpmix.SUCCESS;
        });
    }

    void notifyClients(Control event) {
        var info = new InfoArray(event.info());
        Pointer key = lend(info);
        Pointer source = Libpmix.proc(event.namespace(), event.rank());
        if (!pmix.notify(event.value(), source, (byte) event.token(), info, notified, key)) {
            takeBack(key);
        }
    }

    private Consumer<Control> withInfo(Pointer callback, Pointer context) {
        return answer -> {
            var info = new InfoArray(answer.size() == 0 ? List.of() : answer.info());
            pmix.completeWithInfo(callback, answer.value(), info, context, released, lend(info));
        };
    }

    private Pointer lend(InfoArray array) {
        long key = lastToken.incrementAndGet();
        lent.put(key, array);
        return new Pointer(key);
    }

    private void takeBack(Pointer key) {
        InfoArray array = lent.remove(Pointer.nativeValue(key));
        if (array != null) {
            array.close();
        }
    }

    private void installDynamics() {
        install(PUBLISH_SLOT, (Upcalls.Request) (proc, info, infoCount, callback, context) -> {
            List<Info> entries = Structs.infos(info, infoCount);
            return entries.stream().anyMatch(entry -> !entry.isFlat() && !entry.isDirective())
                    ? Libpmix.NOT_SUPPORTED
                    : ask(Control.Kind.PUBLISH, proc, 0, Info.encode(entries), plain(callback, context));
        });
        install(SEEK_SLOT, (Upcalls.Keys) (proc, keys, info, infoCount, callback, context) -> ask(
                Control.Kind.SEEK,
                proc,
                0,
                both(Structs.strings("key", keys), Structs.infos(info, infoCount)),
                answer -> pmix.completeWithEntries(callback, answer.value(), answer.info(), context)));
        install(UNPUBLISH_SLOT, (Upcalls.Keys) (proc, keys, info, infoCount, callback, context) -> ask(
                Control.Kind.UNPUBLISH, proc, 0, Info.encode(Structs.strings("key", keys)), plain(callback, context)));
        install(SPAWN_SLOT, (Upcalls.TwoArrays) (proc, info, infoCount, apps, appCount, callback, context) -> ask(
                Control.Kind.SPAWN,
                proc,
                0,
                both(Structs.infos(info, infoCount), Structs.apps(apps, appCount)),
                answer -> pmix.completeWithNamespace(callback, answer.value(), answer.text(), context)));
        install(CONNECT_SLOT, (Upcalls.Connect) (procs, count, info, infoCount, callback, context) ->
                gather(Control.Kind.CONNECT, procs, count, new byte[0], plain(callback, context)));
        install(DISCONNECT_SLOT, (Upcalls.Connect) (procs, count, info, infoCount, callback, context) ->
                gather(Control.Kind.FENCE, procs, count, new byte[0], plain(callback, context)));
    }

    private int gather(Control.Kind kind, Pointer procs, long count, byte[] data, Consumer<Control> completion) {
        List<Info> participants = Structs.procs(procs, count);
        return ask(kind, ownerOf(participants), 0, 0, List.of(Info.encode(participants), data), completion);
    }

    /** Returns the namespace that answers for a gathering: the first among its participants that has clients here. */
    private String ownerOf(List<Info> participants) {
        return participants.stream()
                .map(Info::text)
                .filter(served::contains)
                .findFirst()
                .orElse(participants.get(0).text());
    }

    void onRegistered(String namespace) {
        served.add(namespace);
    }

    private static byte[] both(List<Info> first, List<Info> second) {
        return Info.encode(Stream.concat(first.stream(), second.stream()).toList());
    }

    Pointer struct() {
        return struct;
    }

    /** libpmix answers once the rank has committed its data. */
    void lookUp(Control request) {
        long key = lastToken.incrementAndGet();
        lookUps.put(key, request);
        try {
            pmix.requestData(request.namespace(), request.rank(), found, new Pointer(key));
        } catch (Libpmix.Refusal e) {
            lookUps.remove(key);
            node.accept(new Control(
                    Control.Kind.FOUND,
                    request.namespace(),
                    request.value(),
                    Libpmix.NOT_SUPPORTED,
                    request.token(),
                    List.of()));
        }
    }

    private Consumer<Control> withData(Pointer callback, Pointer context) {
        return answer -> pmix.completeWithData(callback, answer.value(), answer.parts(), context);
    }

    void onAnswer(Control answer) {
        Pending call = pending.remove(answer.token());
        if (call != null) {
            call.completion().accept(answer);
        }
    }

    /** The job has ended, and no answer will come. */
    void forget(String namespace) {
        served.remove(namespace);
        pending.values().removeIf(call -> call.namespace().equals(namespace));
        lookUps.values().removeIf(request -> request.namespace().equals(namespace));
    }

    private Consumer<Control> plain(@Nullable Pointer callback, Pointer context) {
        return answer -> {
            if (callback != null) {
                pmix.complete(callback, answer.value(), context);
            }
        };
    }

    private int ask(Control.Kind kind, Pointer proc, int value, byte[] payload, Consumer<Control> completion) {
        return ask(kind, proc.getString(0), rankOf(proc), value, List.of(payload), completion);
    }

    private int ask(
            Control.Kind kind,
            String namespace,
            int rank,
            int value,
            List<byte[]> parts,
            Consumer<Control> completion) {
        long token = lastToken.incrementAndGet();
        pending.put(token, new Pending(namespace, completion));
        node.accept(new Control(kind, namespace, rank, value, token, parts));
        return Libpmix.SUCCESS;
    }

    private static int rankOf(Pointer proc) {
        return proc.getInt(Libpmix.PROC_RANK_OFFSET);
    }

    private void install(int slot, Callback callback) {
        struct.setPointer((long) slot * Native.POINTER_SIZE, keep(callback));
    }

    private Pointer keep(Callback callback) {
        installed.add(callback);
        // Otherwise libpmix's thread is attached to the JVM anew for every call.
        Native.setCallbackThreadInitializer(callback, new CallbackThreadInitializer(true, false, "libpmix"));
        return CallbackReference.getFunctionPointer(callback);
    }
}
