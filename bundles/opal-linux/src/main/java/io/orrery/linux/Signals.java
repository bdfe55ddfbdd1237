package io.orrery.linux;

import io.orrery.support.Ranges;
import java.util.List;
import java.util.Locale;

/** Signal numbers and names, as on x86-64 and Arm. */
public final class Signals {
    public static final int HUP = 1;
    public static final int QUIT = 3;
    public static final int ABRT = 6;
    public static final int KILL = 9;
    public static final int USR1 = 10;
    public static final int TERM = 15;
    public static final int STKFLT = 16;
    public static final int CONT = 18;
    public static final int STOP = 19;
    public static final int TSTP = 20;
    public static final int TTIN = 21;
    private static final int URG = 23;
    private static final int WINCH = 28;
    public static final int LAST = 64;

    /** Those that a batch system warns or ends a job with. It may send them to every process of the job, ours included. */
    public static final String OF_SCHEDULERS = "HUP INT QUIT ABRT USR1 USR2 ALRM TERM URG XCPU";

    private static final List<String> NAMES = List.of(
            "HUP Hangup",
            "INT Interrupt",
            "QUIT Quit",
            "ILL Illegal instruction",
            "TRAP Trace/breakpoint trap",
            "ABRT Aborted",
            "BUS Bus error",
            "FPE Floating point exception",
            "KILL Killed",
            "USR1 User defined signal 1",
            "SEGV Segmentation fault",
            "USR2 User defined signal 2",
            "PIPE Broken pipe",
            "ALRM Alarm clock",
            "TERM Terminated",
            "STKFLT Stack fault",
            "CHLD Child exited",
            "CONT Continued",
            "STOP Stopped",
            "TSTP Stopped",
            "TTIN Stopped on input",
            "TTOU Stopped on output",
            "URG Urgent I/O condition",
            "XCPU CPU time limit exceeded",
            "XFSZ File size limit exceeded",
            "VTALRM Virtual timer expired",
            "PROF Profiling timer expired",
            "WINCH Window changed",
            "IO I/O possible",
            "PWR Power failure",
            "SYS Bad system call");

    private Signals() {}

    /** Returns whether it is SIGHUP, SIGINT, SIGQUIT or SIGTERM, which ask a launcher to end. */
    public static boolean isEnding(int signal) {
        return signal == HUP || signal == 2 || signal == QUIT || signal == TERM;
    }

    /** Returns whether it is one of {@link #OF_SCHEDULERS}. */
    public static boolean isOfSchedulers(int signal) {
        return signal <= NAMES.size() && List.of(OF_SCHEDULERS.split(" ")).contains(name(signal));
    }

    /** Returns whether a running process that does not catch it just goes on. */
    public static boolean isHarmless(int signal) {
        return signal == CONT || signal == URG || signal == WINCH;
    }

    /** Returns a name such as TERM, for a signal from 1 to 31. */
    public static String name(int signal) {
        String entry = NAMES.get(signal - 1);
        return entry.substring(0, entry.indexOf(' '));
    }

    /**
     * Reads a number, or a name such as TERM or SIGTERM in any case.
     *
     * @throws IllegalArgumentException if it is no signal
     */
    public static int parse(String word) {
        if (Ranges.isNumber(word, 2) && Integer.parseInt(word) >= 1 && Integer.parseInt(word) <= LAST) {
            return Integer.parseInt(word);
        }
        String name = word.toUpperCase(Locale.ROOT).replaceFirst("^SIG", "");
        for (int signal = 1; signal <= NAMES.size(); signal++) {
            if (NAMES.get(signal - 1).startsWith(name + " ")) {
                return signal;
            }
        }
        throw new IllegalArgumentException("'" + word + "' is neither a signal's name nor a number from 1 to " + LAST);
    }

    /** Returns text such as {@code signal 11 (SIGSEGV, Segmentation fault)}. */
    public static String describe(int signal) {
        boolean named = signal >= 1 && signal <= NAMES.size();
        return "signal " + signal + (named ? " (SIG" + NAMES.get(signal - 1).replaceFirst(" ", ", ") + ")" : "");
    }
}
