package io.orrery.linux.process;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.support.Reasons;
import io.orrery.support.Secrets;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Directories that only their owner can enter. */
public final class PrivateDirectories {
    private PrivateDirectories() {}

    /**
     * Returns where temporary files go: the first that can be written to, of the usual variables' directories and the system's. A scheduler's TMPDIR
     * may exist on one node only, and a container's /tmp may be read-only. If none can, it returns the first.
     */
    public static Path temporaryRoot(Map<String, String> environment, Path directory) {
        var candidates = new ArrayList<Path>();
        for (String name : List.of("TMPDIR", "TEMP", "TMP")) {
            String value = environment.getOrDefault(name, "");
            if (!value.isEmpty()) {
                candidates.add(RawText.resolve(directory, value));
            }
        }
        for (String name : List.of("/tmp", "/var/tmp", "/dev/shm")) {
            candidates.add(Path.of(name));
        }
        for (Path candidate : candidates) {
            if (Files.isDirectory(candidate) && Files.isWritable(candidate)) {
                return candidate;
            }
        }
        return candidates.get(0);
    }

    /** Returns a name for a new directory, which tells whose it is and which nobody can guess. */
    public static String newName(String purpose) {
        return "orrery-" + purpose + "-" + ThisProcess.userId() + "-" + ThisProcess.id() + "-" + place()
                + Secrets.hex(6);
    }

    /** Returns the pid of the maker, if the name is one of this user's, made where pids mean what they mean here. */
    public static OptionalInt makerOf(String name) {
        Matcher parts = Pattern.compile(
                        "\\.?orrery-[a-z]+-" + ThisProcess.userId() + "-(\\d{1,9})-" + place() + "\\p{XDigit}{12}")
                .matcher(name);
        return parts.matches() ? OptionalInt.of(Integer.parseInt(parts.group(1))) : OptionalInt.empty();
    }

    /** Hosts and containers can share a directory. */
    private static String place() {
        String where = ThisProcess.hostName();
        try {
            where += Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
        } catch (IOException e) {
            // A kernel without pid namespaces has one place.
        }
        return HexFormat.of().toHexDigits((short) where.hashCode());
    }

    /** Creates the directory. It fails if the name exists, so it never follows a link. */
    public static void create(Path directory) {
        try {
            Files.createDirectory(
                    directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } catch (IOException e) {
            throw new ProblemException(
                    Headline.NO_SESSION_DIRECTORY.with(String.valueOf(directory.getParent())),
                    Reasons.of(e),
                    "set TMPDIR to a directory that you can write to");
        }
    }

    /** Removes as much as it can, without following links. */
    public static void remove(Path path) {
        try {
            if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
                    for (Path entry : entries) {
                        remove(entry);
                    }
                }
            }
            Files.deleteIfExists(path);
        } catch (IOException | DirectoryIteratorException e) {
            System.getLogger("io.orrery").log(System.Logger.Level.DEBUG, "cannot remove " + path, e);
        }
    }
}
