package io.orrery.dvm.protocol;

/** What the DVM tells a client. Each reply is one of these bytes and a second, which is most often 0. */
public final class Reply {
    /** The length of each. */
    public static final int BYTES = 2;
    /** The command runs. From now on the client sends its signals. */
    public static final byte ACCEPTED = 'A';

    /** The DVM is full, and has dropped the request. The client connects to the queue's socket, and waits. */
    public static final byte JOIN_QUEUE = 'Q';

    /** The first reply on the queue's socket, and of a warm run-time: the client sends its request. */
    public static final byte YOUR_TURN = 'T';

    /** The client starts to copy its terminal's input to the pipe that it sent in the terminal's place. */
    public static final byte RELAY_INPUT = 'I';

    /** The client sends the signal that the second byte names too. */
    public static final byte CATCH_SIGNAL = 'J';

    /** The client stops itself. */
    public static final byte SUSPEND = 'S';

    /** The client exits with the second byte as its status, once the DVM has closed the connection. */
    public static final byte EXIT = 'X';

    /** A warm run-time leaves the command to a process of the client's own. It has read and written nothing. */
    public static final byte RUN_COLD = 'C';

    /** The request is not in this release's format. */
    public static final byte UNKNOWN_FORMAT = '?';

    private Reply() {}

    public static byte[] of(byte kind) {
        return new byte[] {kind, 0};
    }

    public static byte[] catchSignal(int signal) {
        return new byte[] {CATCH_SIGNAL, (byte) signal};
    }

    public static byte[] exit(int status) {
        return new byte[] {EXIT, (byte) status};
    }
}
