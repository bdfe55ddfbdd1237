package io.orrery.linux.libc;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.orrery.base.RawText;
import java.util.ArrayList;
import java.util.List;

/** A null-terminated array of pointers in native memory, followed by the strings that they point to. */
public final class StringArray implements AutoCloseable {
    public final long address;

    public StringArray(List<byte[]> strings) {
        long[] pointers = new long[strings.size() + 1];
        int table = pointers.length * Long.BYTES;
        int size = 0;
        for (byte[] string : strings) {
            size += string.length + 1;
        }
        address = Scratch.allocate(table + size);
        byte[] text = new byte[size];
        for (int i = 0, at = 0; i < strings.size(); at += strings.get(i++).length + 1) {
            pointers[i] = address + table + at;
            System.arraycopy(strings.get(i), 0, text, at, strings.get(i).length);
        }
        var memory = new Pointer(address);
        memory.write(0, pointers, 0, pointers.length);
        memory.write(table, text, 0, size);
    }

    public static StringArray of(List<String> strings) {
        var encoded = new ArrayList<byte[]>();
        for (String string : strings) {
            encoded.add(RawText.encode(string));
        }
        return new StringArray(encoded);
    }

    @Override
    public void close() {
        Native.free(address);
    }
}
