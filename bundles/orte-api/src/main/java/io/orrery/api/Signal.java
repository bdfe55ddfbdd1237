package io.orrery.api;

import java.util.Optional;
import java.util.stream.Stream;

/** The signals that jobs are commonly sent. {@link Job#signal(int)} takes any other by its number. Later releases may add some. */
public enum Signal {
    HUP(1),
    INT(2),
    QUIT(3),
    ILL(4),
    TRAP(5),
    ABRT(6),
    BUS(7),
    FPE(8),
    KILL(9),
    USR1(10),
    SEGV(11),
    USR2(12),
    PIPE(13),
    ALRM(14),
    TERM(15),
    CONT(18),
    STOP(19),
    TSTP(20),
    URG(23),
    XCPU(24),
    XFSZ(25),
    WINCH(28);

    private final int number;

    Signal(int number) {
        this.number = number;
    }

    /** Returns its number on Linux. */
    public int number() {
        return number;
    }

    /** Names a number, such as that of a {@link JobResult.RankEnding}. */
    public static Optional<Signal> of(int number) {
        return Stream.of(values()).filter(signal -> signal.number == number).findAny();
    }
}
