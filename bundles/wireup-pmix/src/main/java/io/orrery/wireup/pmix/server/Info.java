package io.orrery.wireup.pmix.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A pmix_info_t: a key, a PMIx data type, and a number, a text or a list of further entries. A text has a character for
 * each byte. An array's number is the type of its elements, and a number that comes from libpmix also has its bytes as the text.
 */
public record Info(String key, short type, int number, String text, List<Info> entries) {
    public static final String PROCESS_DATA = "pmix.pdata";
    public static final String LOCAL_PROCESSES = "pmix.lprocs";
    public static final String GROUP_NAME = "pmix.grp.id";

    static final short BOOL = 1;
    public static final short STRING = 3;
    static final short SIZE = 4;
    static final short INT = 6;
    static final short UINT16 = 13;
    static final short UINT32 = 14;
    static final short PROC = 22;
    static final short INFO = 24;
    public static final short BYTE_OBJECT = 27;
    static final short PROC_INFO = 38;
    static final short DATA_ARRAY = 39;
    static final short RANK = 40;

    public static Info bool(String key, boolean value) {
        return new Info(key, BOOL, value ? 1 : 0, "", List.of());
    }

    public static Info string(String key, String value) {
        return string(key, value.getBytes(UTF_8));
    }

    public static Info string(String key, byte[] value) {
        return new Info(key, STRING, 0, new String(value, ISO_8859_1), List.of());
    }

    public static Info integer(String key, int value) {
        return new Info(key, INT, value, "", List.of());
    }

    public static Info size(String key, long value) {
        byte[] bytes = new byte[Long.BYTES];
        ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).putLong(value);
        return new Info(key, SIZE, (int) value, new String(bytes, ISO_8859_1), List.of());
    }

    public static Info uint16(String key, int value) {
        return new Info(key, UINT16, value, "", List.of());
    }

    public static Info uint32(String key, int value) {
        return new Info(key, UINT32, value, "", List.of());
    }

    public static Info rank(String key, int value) {
        return new Info(key, RANK, value, "", List.of());
    }

    public static Info proc(String key, String namespace, int rank) {
        return new Info(key, PROC, rank, namespace, List.of());
    }

    public static Info bytes(String key, byte[] value) {
        return new Info(key, BYTE_OBJECT, 0, new String(value, ISO_8859_1), List.of());
    }

    public byte[] bytes() {
        return text.getBytes(ISO_8859_1);
    }

    public static Optional<Info> find(List<Info> list, String key) {
        return list.stream().filter(info -> info.key.equals(key)).findFirst();
    }

    public static Info array(String key, List<Info> entries) {
        return new Info(key, DATA_ARRAY, INFO, "", entries);
    }

    /** @param procs made by {@link #proc} */
    public static Info procs(String key, List<Info> procs) {
        return new Info(key, DATA_ARRAY, PROC, "", procs);
    }

    /** Returns a pmix_proc_info_t. A rank that does not run has the pid 0. */
    public static Info process(String namespace, int rank, String host, byte[] executable, int pid) {
        return new Info(
                "", PROC_INFO, rank, namespace, List.of(string("", host), string("", executable), integer("", pid)));
    }

    /** @param processes made by {@link #process} */
    public static Info processes(String key, List<Info> processes) {
        return new Info(key, DATA_ARRAY, PROC_INFO, "", processes);
    }

    /** Returns whether a directive is given, and not as false. */
    public static boolean isSet(List<Info> list, String key) {
        return find(list, key)
                .filter(info -> info.type != BOOL || info.number != 0)
                .isPresent();
    }

    /** Returns whether all of the value has been read, so that it can be handed to libpmix again. */
    public boolean isWhole() {
        return type != Structs.UNKNOWN && entries.stream().allMatch(Info::isWhole);
    }

    /** Returns whether the text holds all of the value. */
    boolean isFlat() {
        return type != Structs.UNKNOWN && type != PROC && type != DATA_ARRAY;
    }

    public static byte[] encode(List<Info> list) {
        var bytes = new ByteArrayOutputStream();
        try {
            write(list, new DataOutputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void write(List<Info> list, DataOutputStream out) throws IOException {
        out.writeInt(list.size());
        for (Info info : list) {
            byte[] text = info.text.getBytes(UTF_8);
            out.writeUTF(info.key);
            out.writeShort(info.type);
            out.writeInt(info.number);
            out.writeInt(text.length);
            out.write(text);
            write(info.entries, out);
        }
    }

    public static List<Info> decode(byte[] bytes) {
        try {
            return read(new DataInputStream(new ByteArrayInputStream(bytes)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Info> read(DataInputStream in) throws IOException {
        var list = new ArrayList<Info>();
        for (int left = in.readInt(); left > 0; left--) {
            list.add(new Info(
                    in.readUTF(),
                    in.readShort(),
                    in.readInt(),
                    new String(in.readNBytes(in.readInt()), UTF_8),
                    read(in)));
        }
        return list;
    }

    /** The standard keeps these keys for itself. */
    public boolean isDirective() {
        return key.startsWith("pmix.");
    }
}
