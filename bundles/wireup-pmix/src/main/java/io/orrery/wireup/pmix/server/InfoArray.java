package io.orrery.wireup.pmix.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.List;

/**
 * An array of pmix_info_t for libpmix to copy. Its own functions for making one were renamed in 4.1.3, and the layout
 * never changed.
 */
final class InfoArray implements AutoCloseable {
    private static final int FLAGS = 512;
    private static final int LAST_OF_ARRAY = 2;
    private static final short INFO_TYPE = 24;
    private static final int DATA_ARRAY_BYTES = 24;

    private final List<Pointer> blocks = new ArrayList<>();
    final Pointer first;
    final long size;

    InfoArray(List<Info> entries) {
        first = write(entries);
        size = entries.size();
    }

    private Pointer write(List<Info> entries) {
        Pointer array = allocate((long) Structs.INFO_BYTES * entries.size());
        for (int i = 0; i < entries.size(); i++) {
            Pointer entry = array.share((long) i * Structs.INFO_BYTES);
            Info info = entries.get(i);
            byte[] key = info.key().getBytes(UTF_8);
            entry.write(0, key, 0, Math.min(key.length, Structs.KEY_BYTES - 1));
            entry.setInt(FLAGS, i == entries.size() - 1 ? LAST_OF_ARRAY : 0);
            entry.setShort(Structs.INFO_VALUE, info.type());
            writeData(info, entry.share(Structs.INFO_VALUE + Structs.DATA));
        }
        return array;
    }

    private void writeData(Info info, Pointer data) {
        switch (info.type()) {
            case Info.BOOL -> data.setByte(0, (byte) info.number());
            case Info.UINT16 -> data.setShort(0, (short) info.number());
            case Info.UINT32, Info.RANK -> data.setInt(0, info.number());
            case Info.STRING -> data.setPointer(0, copy(info.text().getBytes(UTF_8)));
            case Info.PROC ->
                data.setPointer(0, copy(Libpmix.proc(info.text(), info.number()).getByteArray(0, Libpmix.PROC_BYTES)));
            case Info.DATA_ARRAY -> {
                Pointer array = allocate(DATA_ARRAY_BYTES);
                array.setShort(0, INFO_TYPE);
                array.setLong(8, info.entries().size());
                array.setPointer(16, write(info.entries()));
                data.setPointer(0, array);
            }
            default -> throw new IllegalArgumentException(info.key() + " has the PMIx type " + info.type());
        }
    }

    private Pointer copy(byte[] bytes) {
        Pointer block = allocate(bytes.length);
        block.write(0, bytes, 0, bytes.length);
        return block;
    }

    /** Returns zeros, and one more than asked for, which ends a string. */
    private Pointer allocate(long bytes) {
        long address = Native.malloc(bytes + 1);
        if (address == 0) {
            throw new OutOfMemoryError("no native memory is left");
        }
        var block = new Pointer(address);
        block.clear(bytes + 1);
        blocks.add(block);
        return block;
    }

    @Override
    public void close() {
        for (Pointer block : blocks) {
            Native.free(Pointer.nativeValue(block));
        }
    }
}
