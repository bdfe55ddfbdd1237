package io.orrery.wireup.pmix.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An array of pmix_info_t for libpmix to copy. Its own functions for making one were renamed in 4.1.3, and the layout
 * never changed.
 */
final class InfoArray implements AutoCloseable {
    private static final int FLAGS = 512;
    private static final int LAST_OF_ARRAY = 2;
    private static final int DATA_ARRAY_BYTES = 24;
    private static final byte RUNNING = 5;
    private static final byte TERMINATED = 20;

    private final List<Pointer> blocks = new ArrayList<>();
    /** Where each byte object's block is named. libpmix may take the block for its own, and then erases the pointer. */
    private final Map<Pointer, Pointer> byteObjects = new HashMap<>();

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
            byte[] key = info.key().getBytes(ISO_8859_1);
            entry.write(0, key, 0, Math.min(key.length, Structs.KEY_BYTES - 1));
            entry.setInt(FLAGS, i == entries.size() - 1 ? LAST_OF_ARRAY : 0);
            entry.setShort(Structs.INFO_VALUE, info.type());
            writeData(info, entry.share(Structs.INFO_VALUE + Structs.DATA));
        }
        return array;
    }

    private void writeData(Info info, Pointer data) {
        switch (info.type()) {
            case Info.PROC -> {
                Pointer proc = allocate(Libpmix.PROC_BYTES);
                writeElement(info, proc);
                data.setPointer(0, proc);
            }
            case Info.DATA_ARRAY -> {
                Pointer array = allocate(DATA_ARRAY_BYTES);
                array.setShort(0, (short) info.number());
                array.setLong(8, info.entries().size());
                array.setPointer(16, info.number() == Info.INFO ? write(info.entries()) : writeElements(info));
                data.setPointer(0, array);
            }
            default -> writeElement(info, data);
        }
    }

    private Pointer writeElements(Info array) {
        long stride = Structs.sizeOf((short) array.number());
        Pointer elements = allocate(stride * array.entries().size());
        for (int i = 0; i < array.entries().size(); i++) {
            writeElement(array.entries().get(i), elements.share(i * stride));
        }
        return elements;
    }

    /** Writes a value as an array holds it. */
    private void writeElement(Info info, Pointer at) {
        switch (info.type()) {
            case Info.STRING -> at.setPointer(0, copy(info.bytes()));
            case Info.BYTE_OBJECT -> {
                at.setPointer(0, copy(info.bytes()));
                at.setLong(Long.BYTES, info.text().length());
                byteObjects.put(at.getPointer(0), at);
            }
            case Info.PROC -> writeProc(info, at);
            case Info.PROC_INFO -> {
                int pid = info.entries().get(2).number();
                writeProc(info, at);
                at.setPointer(264, copy(info.entries().get(0).bytes()));
                at.setPointer(272, copy(info.entries().get(1).bytes()));
                at.setInt(280, pid);
                at.setByte(288, pid == 0 ? TERMINATED : RUNNING);
            }
            default -> writeNumber(info, at);
        }
    }

    static void writeProc(Info proc, Pointer at) {
        at.write(0, proc.bytes(), 0, Math.min(proc.text().length(), Libpmix.PROC_RANK_OFFSET - 1));
        at.setInt(Libpmix.PROC_RANK_OFFSET, proc.number());
    }

    private static void writeNumber(Info info, Pointer at) {
        int size = Structs.sizeOf(info.type());
        if (size > 0 && info.text().length() >= size) {
            at.write(0, info.bytes(), 0, size);
            return;
        }
        switch (size) {
            case Byte.BYTES -> at.setByte(0, (byte) info.number());
            case Short.BYTES -> at.setShort(0, (short) info.number());
            case Integer.BYTES -> at.setInt(0, info.number());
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
        byteObjects.forEach((block, place) -> {
            if (place.getPointer(0) == null) {
                blocks.remove(block);
            }
        });
        for (Pointer block : blocks) {
            Native.free(Pointer.nativeValue(block));
        }
    }
}
