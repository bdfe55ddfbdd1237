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

    private static final short LAST_NUMBER_TYPE = 20;
    private static final short PERSISTENCE = 30;
    private static final short ENVAR = 46;

    /** The type of a value that holds pointers which we cannot follow. */
    static final short UNKNOWN = 0;

    private Structs() {}

    static List<Info> procs(Pointer procs, long count) {
        return LongStream.range(0, count)
                .mapToObj(i -> procs.share(i * Libpmix.PROC_BYTES))
                .map(proc -> Info.proc("", proc.getString(0), proc.getInt(Libpmix.PROC_RANK_OFFSET)))
                .toList();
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
            case Info.STRING -> Info.string(key, text(first));
            case Info.BYTE_OBJECT ->
                Info.bytes(key, first == null ? new byte[0] : first.getByteArray(0, value.getInt(DATA + Long.BYTES)));
            case ENVAR -> Info.string(key, text(first) + "=" + text(value.getPointer(DATA + Long.BYTES)));
            default ->
                new Info(
                        key,
                        type <= LAST_NUMBER_TYPE || type == Info.RANK ? type : UNKNOWN,
                        type == Info.BOOL || type == PERSISTENCE ? value.getByte(DATA) : value.getInt(DATA),
                        new String(value.getByteArray(DATA, 2 * Long.BYTES), ISO_8859_1),
                        List.of());
        };
    }

    /** Reads an array that ends in NULL. Each string becomes an entry with this key. */
    static List<Info> strings(String key, @Nullable Pointer array) {
        return array == null
                ? List.of()
                : Stream.of(array.getPointerArray(0))
                        .map(string -> Info.string(key, text(string)))
                        .toList();
    }

    /** Each pmix_app_t becomes an entry {@code app}, of its fields and its directives. */
    static List<Info> apps(Pointer array, long count) {
        return LongStream.range(0, count)
                .mapToObj(i -> array.share(i * APP_BYTES))
                .map(app -> {
                    var fields = new ArrayList<>(List.of(
                            Info.string("cmd", text(app.getPointer(0))),
                            Info.string("cwd", text(app.getPointer(24))),
                            Info.uint32("maxprocs", app.getInt(32))));
                    fields.addAll(strings("argv", app.getPointer(8)));
                    fields.addAll(strings("env", app.getPointer(16)));
                    fields.addAll(infos(app.getPointer(40), app.getLong(48)));
                    return Info.array("app", fields);
                })
                .toList();
    }

    /** Returns an array of pmix_pdata_t, in one block with all that it points to. Their publisher is left empty. */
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
