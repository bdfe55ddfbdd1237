package io.orrery.wireup.pmix.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and writes the structures of libpmix's upcalls, whose layouts versions 4 to 6 share. */
final class Structs {
    static final int KEY_BYTES = 512;
    static final int INFO_BYTES = 552;
    static final int INFO_VALUE = 520;
    private static final int APP_BYTES = 56;
    private static final int PDATA_BYTES = 808;
    private static final int PDATA_VALUE = 776;
    /** Where the union starts in a pmix_value_t. */
    static final int DATA = 8;

    private static final int QUERY_BYTES = 24;
    private static final short ENVAR = 46;

    /** The type of a value that holds pointers which we cannot follow. */
    static final short UNKNOWN = 0;

    private Structs() {}

    /** Returns the size of an array's element, or 0 for a type that is not read. */
    static int sizeOf(short type) {
        return switch (type) {
            // A byte, int8, uint8, persistence, scope, range, process state or job state.
            case Info.BOOL, 2, 7, 12, 30, 32, 33, 37, 50 -> 1;
            // An int16.
            case Info.UINT16, 8 -> 2;
            // A pid, int32, unsigned, float or status.
            case Info.INT, Info.UINT32, Info.RANK, 5, 9, 11, 16, 20 -> 4;
            // An int64, uint64, double or time.
            case Info.STRING, Info.SIZE, 10, 15, 17, 19 -> 8;
            // A timeval.
            case Info.BYTE_OBJECT, 18 -> 16;
            case Info.PROC -> Libpmix.PROC_BYTES;
            case Info.PROC_INFO -> 296;
            default -> 0;
        };
    }

    static List<Info> procs(@Nullable Pointer procs, long count) {
        return elements(Info.PROC, procs, count);
    }

    private static List<Info> elements(short type, @Nullable Pointer array, long count) {
        var elements = new ArrayList<Info>();
        for (long i = 0; array != null && i < count; i++) {
            elements.add(element("", type, array.share(i * sizeOf(type))));
        }
        return elements;
    }

    static List<Info> infos(@Nullable Pointer array, long count) {
        var infos = new ArrayList<Info>();
        for (long i = 0; array != null && i < count; i++) {
            infos.add(value(text(array.share(i * INFO_BYTES)), array.share(i * INFO_BYTES + INFO_VALUE)));
        }
        return infos;
    }

    private static Info value(String key, Pointer value) {
        short type = value.getShort(0);
        Pointer first = value.getPointer(DATA);
        return switch (type) {
            case Info.PROC -> first == null ? unknown(key) : element(key, type, first);
            case Info.DATA_ARRAY -> first == null ? unknown(key) : array(key, first);
            case ENVAR -> string(key, text(first) + "=" + text(value.getPointer(DATA + Long.BYTES)));
            default -> element(key, type, value.share(DATA));
        };
    }

    private static Info array(String key, Pointer array) {
        short type = array.getShort(0);
        long count = array.getLong(8);
        Pointer first = array.getPointer(16);
        if (type == Info.INFO) {
            return Info.array(key, infos(first, count));
        }
        return sizeOf(type) == 0
                ? unknown(key)
                : new Info(key, Info.DATA_ARRAY, type, "", elements(type, first, count));
    }

    /** Reads a value as an array holds it. */
    private static Info element(String key, short type, Pointer at) {
        int size = sizeOf(type);
        if (size == 0 || type == Info.PROC_INFO) {
            return unknown(key);
        }
        return switch (type) {
            case Info.STRING -> string(key, text(at.getPointer(0)));
            case Info.BYTE_OBJECT -> {
                Pointer bytes = at.getPointer(0);
                yield Info.bytes(key, bytes == null ? new byte[0] : bytes.getByteArray(0, at.getInt(Long.BYTES)));
            }
            case Info.PROC -> Info.proc(key, text(at), at.getInt(Libpmix.PROC_RANK_OFFSET));
            default ->
                new Info(
                        key,
                        type,
                        size == Byte.BYTES ? at.getByte(0) : size == Short.BYTES ? at.getShort(0) : at.getInt(0),
                        new String(at.getByteArray(0, size), ISO_8859_1),
                        List.of());
        };
    }

    private static Info unknown(String key) {
        return new Info(key, UNKNOWN, 0, "", List.of());
    }

    private static Info string(String key, String bytes) {
        return Info.string(key, bytes.getBytes(ISO_8859_1));
    }

    /** Each key of each pmix_query_t becomes an entry, of that query's qualifiers. */
    static List<Info> queries(Pointer array, long count) {
        var questions = new ArrayList<Info>();
        for (long i = 0; i < count; i++) {
            Pointer query = array.share(i * QUERY_BYTES);
            List<Info> qualifiers = infos(query.getPointer(8), query.getLong(16));
            strings("", query.getPointer(0)).forEach(key -> questions.add(Info.array(key.text(), qualifiers)));
        }
        return questions;
    }

    /** Reads an array that ends in NULL. Each string becomes an entry with this key. */
    static List<Info> strings(String key, @Nullable Pointer array) {
        return array == null
                ? List.of()
                : Stream.of(array.getPointerArray(0))
                        .map(string -> string(key, text(string)))
                        .toList();
    }

    /** Each pmix_app_t becomes an entry {@code app}, of its fields and its directives. */
    static List<Info> apps(Pointer array, long count) {
        return LongStream.range(0, count)
                .mapToObj(i -> array.share(i * APP_BYTES))
                .map(app -> {
                    var fields = new ArrayList<>(List.of(
                            string("cmd", text(app.getPointer(0))),
                            string("cwd", text(app.getPointer(24))),
                            Info.uint32("maxprocs", app.getInt(32))));
                    fields.addAll(strings("argv", app.getPointer(8)));
                    fields.addAll(strings("env", app.getPointer(16)));
                    fields.addAll(infos(app.getPointer(40), app.getLong(48)));
                    return Info.array("app", fields);
                })
                .toList();
    }

    /** Returns an array of pmix_pdata_t, in one block with all that it points to. A value's own entry, if it has one, is its publisher. */
    static Memory published(List<Info> found) {
        long free = (long) PDATA_BYTES * found.size();
        var block = new Memory(1
                + free
                + found.stream().mapToLong(info -> info.text().length() + 1).sum());
        block.clear();
        for (int i = 0; i < found.size(); i++) {
            Pointer entry = block.share((long) i * PDATA_BYTES);
            Info info = found.get(i);
            byte[] bytes = info.bytes();
            entry.write(
                    Libpmix.PROC_BYTES,
                    info.key().getBytes(ISO_8859_1),
                    0,
                    Math.min(info.key().length(), KEY_BYTES - 1));
            for (Info publisher : info.entries()) {
                InfoArray.writeProc(publisher, entry);
            }
            entry.setShort(PDATA_VALUE, info.type());
            if (info.type() == Info.STRING || info.type() == Info.BYTE_OBJECT) {
                block.write(free, bytes, 0, bytes.length);
                entry.setPointer(PDATA_VALUE + DATA, block.share(free));
                entry.setLong(PDATA_VALUE + DATA + Long.BYTES, bytes.length);
                free += bytes.length + 1;
            } else {
                entry.write(PDATA_VALUE + DATA, bytes, 0, Math.min(bytes.length, 2 * Long.BYTES));
            }
        }
        return block;
    }

    private static String text(@Nullable Pointer string) {
        return string == null ? "" : string.getString(0, ISO_8859_1.name());
    }
}
