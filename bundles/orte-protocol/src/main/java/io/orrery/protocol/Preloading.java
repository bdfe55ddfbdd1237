package io.orrery.protocol;

import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a job sends to its nodes before it starts. Each node keeps the copies in one directory, in the job's session directory.
 *
 * @param binaries whether the programs are sent, each under its own file name
 * @param files the other files and directories, as the user named them
 * @param startsThere whether ranks start in that directory, unless their program names another
 */
public record Preloading(boolean binaries, List<String> files, boolean startsThere) {
    /** The name of the directory of the copies. */
    public static final String DIRECTORY = "orrery-preloaded";

    /** Tells the ranks its path. */
    public static final String DIRECTORY_VARIABLE = "ORRERY_PRELOADED";

    private static final Variable<Boolean> BINARIES = Variable.flag(
            VariableNames.ORTE_PRELOAD_BINARIES, "Send the job's programs to its nodes, and run the copies");
    private static final Variable<String> FILES = Variable.string(
            VariableNames.ORTE_PRELOAD_FILES,
            "Files and directories, separated by commas, to send to the job's nodes. The ranks start beside the copies");
    private static final Variable<Boolean> SET_CWD = Variable.flag(
            VariableNames.ORTE_SET_CWD_TO_SESSION_DIR,
            "Start the ranks in a directory on their node that is removed with the job");

    public static final List<Variable<?>> VARIABLES = List.of(BINARIES, FILES, SET_CWD);

    public static Preloading of(Settings settings) {
        var files = new ArrayList<>(List.of(settings.get(FILES).split(",")));
        files.removeAll(List.of(""));
        return new Preloading(settings.get(BINARIES), List.copyOf(files), settings.get(SET_CWD) || !files.isEmpty());
    }

    public boolean sendsAny() {
        return binaries || !files.isEmpty();
    }

    public boolean needsDirectory() {
        return binaries || startsThere;
    }

    /** Returns the name of the copy that runs in a program's place: it may also be among the files. */
    public Optional<String> copyOf(Launch.Command program) {
        if (binaries) {
            return Optional.of(nameOf(program));
        }
        String typed = plain(program.arguments().get(0));
        boolean isSent = program.directory().isEmpty()
                && !typed.startsWith("/")
                && !typed.contains("../")
                && files.stream().map(Preloading::plain).anyMatch(file -> (typed + "/").startsWith(file + "/"));
        return isSent ? Optional.of(typed) : Optional.empty();
    }

    private static String plain(String path) {
        return path.replaceAll("^(\\./+)+|/+$", "");
    }

    /** Returns the name of a program's copy among the binaries. */
    public static String nameOf(Launch.Command program) {
        String typed = program.arguments().get(0);
        return typed.substring(typed.lastIndexOf('/') + 1);
    }
}
