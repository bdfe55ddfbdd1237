package io.orrery.linux.process;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.orrery.base.RawText;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The symbols of {@code libexec/mpir.c} in this process, where a debugger that attaches to it finds them. */
public final class MpirSymbols {
    /** Of {@code MPIR_executable_path} and {@code MPIR_server_arguments}. */
    public static final int PATH_BYTES = 256;

    public static final int ARGUMENT_BYTES = 1024;

    private static final int ENTRY_BYTES = 24;
    private static final int SPAWNED = 1;

    /** One rank in the process table. */
    public record Entry(String host, String executable, int pid) {}

    private final NativeLibrary library;

    /** What the symbols point to, which would be freed if nothing here held it. */
    private List<Memory> allocated = List.of();

    private MpirSymbols(NativeLibrary library) {
        this.library = library;
    }

    /** Returns nothing if it was built for another machine. */
    public static Optional<MpirSymbols> load(Path library) {
        try {
            return Optional.of(new MpirSymbols(NativeLibrary.getInstance(library.toString())));
        } catch (UnsatisfiedLinkError e) {
            return Optional.empty();
        }
    }

    private Pointer at(String symbol) {
        return library.getGlobalVariableAddress(symbol);
    }

    public synchronized void setTable(List<Entry> ranks) {
        var strings = new HashMap<String, Memory>();
        var table = new Memory((long) ENTRY_BYTES * ranks.size());
        long offset = 0;
        for (Entry rank : ranks) {
            table.setPointer(offset, strings.computeIfAbsent(rank.host(), MpirSymbols::copyOf));
            table.setPointer(offset + Long.BYTES, strings.computeIfAbsent(rank.executable(), MpirSymbols::copyOf));
            table.setInt(offset + 2 * Long.BYTES, rank.pid());
            offset += ENTRY_BYTES;
        }
        at("MPIR_proctable").setPointer(0, table);
        at("MPIR_proctable_size").setInt(0, ranks.size());
        at("MPIR_debug_state").setInt(0, SPAWNED);
        allocated = Stream.concat(Stream.of(table), strings.values().stream()).toList();
    }

    /** Empties the table, and frees its memory. */
    public synchronized void clear() {
        at("MPIR_proctable_size").setInt(0, 0);
        allocated.forEach(Memory::close);
    }

    private static Memory copyOf(String text) {
        byte[] bytes = RawText.encode(text + "\0");
        var memory = new Memory(bytes.length);
        memory.write(0, bytes, 0, bytes.length);
        return memory;
    }

    public void setAttachFifo(String path) {
        at("MPIR_attach_fifo").setString(0, path);
    }

    public boolean isBeingDebugged() {
        return at("MPIR_being_debugged").getInt(0) != 0;
    }

    /** Returns the command of the debugger's daemon; an empty one if it wants none. */
    public List<String> daemon() {
        return commandOf(
                at("MPIR_executable_path").getByteArray(0, PATH_BYTES),
                at("MPIR_server_arguments").getByteArray(0, ARGUMENT_BYTES));
    }

    /** Each argument ends in NUL, and an empty one ends the list. */
    public static List<String> commandOf(byte[] path, byte[] arguments) {
        return Stream.concat(RawText.splitAtNul(path).stream().limit(1), RawText.splitAtNul(arguments).stream())
                .takeWhile(word -> !word.isEmpty())
                .toList();
    }

    /** Returns when the debugger lets this process go on. */
    public void breakpoint() {
        library.getFunction("MPIR_Breakpoint").invokeVoid(new Object[0]);
    }
}
