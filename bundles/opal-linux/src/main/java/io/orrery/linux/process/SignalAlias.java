package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import io.orrery.linux.descriptor.Descriptors;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Makes one signal arrive as another. The JVM keeps SIGQUIT for its thread dump, whatever its options, and Java code
 * cannot safely run as a signal's handler. So the handler is three instructions that call {@code raise}.
 */
public final class SignalAlias {
    private static final int READ_WRITE = 3;
    private static final int READ_EXECUTE = 5;
    private static final int PRIVATE_ANONYMOUS = 0x22;
    private static final int HANDLER_BYTES = 24;

    private SignalAlias() {}

    /** It lasts as long as the process. On a processor other than x86-64 and Arm, it does nothing. */
    public static void install(int signal, int alias) {
        if (!Platform.isIntel() && !Platform.isARM()) {
            return;
        }
        long page = GLIBC.mmap(0, HANDLER_BYTES, READ_WRITE, PRIVATE_ANONYMOUS, Descriptors.NONE, 0);
        if (page == -1) {
            return;
        }
        long raise = Pointer.nativeValue(NativeLibrary.getInstance("libc.so.6").getFunction("raise"));
        new Pointer(page).write(0, callOf(raise, alias), 0, HANDLER_BYTES);
        if (GLIBC.mprotect(page, HANDLER_BYTES, READ_EXECUTE) == 0) {
            GLIBC.signal(signal, page);
        }
    }

    /** Returns the machine code of {@code return function(argument)}. */
    private static byte[] callOf(long function, int argument) {
        ByteBuffer code = ByteBuffer.allocate(HANDLER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        if (Platform.isIntel()) {
            code.put((byte) 0xbf).putInt(argument); // mov edi, argument
            code.put((byte) 0x48).put((byte) 0xb8).putLong(function); // mov rax, function
            code.put((byte) 0xff).put((byte) 0xe0); // jmp rax
        } else {
            code.putInt(0x52800000 | (argument << 5)); // mov w0, argument
            code.putInt(0x58000070); // ldr x16, the word at offset 16
            code.putInt(0xd61f0200); // br x16
            code.putLong(16, function);
        }
        return code.array();
    }
}
