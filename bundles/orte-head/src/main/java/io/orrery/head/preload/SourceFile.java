package io.orrery.head.preload;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Preloading;
import io.orrery.support.Programs;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A file to send, as it was when it was found. All its methods may block.
 *
 * @param name the path of its copy, from the directory of the copies
 * @param version tells whether it has been changed or replaced
 */
record SourceFile(Path path, String name, long size, int mode, Map<String, Object> version) {
    private static final String VERSION = "unix:dev,ino,size,lastModifiedTime,mode";
    private static final int PERMISSIONS = 0777;

    /**
     * Finds all that a job preloads.
     *
     * @throws ProblemException if one cannot be read, or two would get one name
     */
    static List<SourceFile> findAll(Settings settings, List<Launch.Command> programs) {
        Preloading wanted = Preloading.of(settings);
        var found = new LinkedHashMap<String, SourceFile>();
        for (Launch.Command program : wanted.binaries() ? programs : List.<Launch.Command>of()) {
            add(found, find(program, settings), Preloading.nameOf(program));
        }
        for (String typed : wanted.files()) {
            Path source = RawText.resolve(settings.directory(), typed);
            // Only an absolute path gives its exact bytes back.
            Path copy = Path.of("/").resolve(copyOf(typed, settings.directory()));
            try (Stream<Path> tree = Files.walk(source, FileVisitOption.FOLLOW_LINKS)) {
                tree.filter(file -> !Files.isDirectory(file))
                        .forEach(file -> add(
                                found,
                                file,
                                RawText.of(copy.resolve(source.relativize(file)))
                                        .substring(1)));
            } catch (IOException e) {
                throw unreadable(source, Reasons.of(e));
            } catch (UncheckedIOException e) {
                throw unreadable(source, Reasons.of(requireNonNull(e.getCause())));
            }
        }
        return List.copyOf(found.values());
    }

    /** A relative name below the job's directory stays as it is, so that the program can open it as ever. Of any other, the last part is left. */
    private static Path copyOf(String typed, Path directory) {
        Path base = directory.normalize();
        Path source = RawText.resolve(base, typed).normalize();
        if (!typed.startsWith("/") && source.startsWith(base)) {
            return base.relativize(source);
        }
        return Objects.requireNonNullElse(source.getFileName(), Path.of(""));
    }

    private static Path find(Launch.Command program, Settings settings) {
        String name = program.arguments().get(0);
        Path directory = RawText.resolve(settings.directory(), program.directory());
        Map<String, String> searched =
                program.variables().containsKey("PATH") ? program.variables() : settings.environment();
        return Programs.find(name, searched, directory)
                .or(() -> Programs.find("./" + name, searched, directory))
                .orElseThrow(() -> new ProblemException(
                        Headline.PROGRAM_NOT_FOUND.with(name),
                        "it is to be sent from " + ThisProcess.hostName() + ", which has no such executable file",
                        "check the spelling, or give its full path"));
    }

    private static void add(Map<String, SourceFile> found, Path path, String name) {
        SourceFile file;
        try {
            if (!Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
                throw unreadable(path, "it is not a regular file");
            }
            Map<String, Object> version = Files.readAttributes(path, VERSION);
            file = new SourceFile(
                    path,
                    name,
                    (Long) requireNonNull(version.get("size")),
                    (Integer) requireNonNull(version.get("mode")) & PERMISSIONS,
                    version);
        } catch (IOException e) {
            throw unreadable(path, Reasons.of(e));
        }
        SourceFile namesake = found.putIfAbsent(name, file);
        if (namesake != null && !namesake.version.equals(file.version)) {
            throw new ProblemException(
                    "cannot preload both " + RawText.of(namesake.path) + " and " + RawText.of(path),
                    "each copy would be called " + name,
                    "rename one");
        }
    }

    /**
     * It opens the file for each piece, so that a job which ends leaves no descriptor with a stuck worker.
     *
     * @throws ProblemException if it cannot be read, or has changed
     */
    byte[] read(long offset, int most) {
        byte[] piece = new byte[(int) Math.min(most, size - offset)];
        try (SeekableByteChannel file = Files.newByteChannel(path)) {
            int count = Channels.newInputStream(file.position(offset)).readNBytes(piece, 0, piece.length);
            if (count < piece.length || !Files.readAttributes(path, VERSION).equals(version)) {
                throw new ProblemException(
                        "cannot preload " + RawText.of(path),
                        "it changed while it was being sent",
                        "start the job once it is written");
            }
            return piece;
        } catch (IOException e) {
            throw unreadable(path, Reasons.of(e));
        }
    }

    private static ProblemException unreadable(Path path, String cause) {
        return new ProblemException(
                "cannot preload " + RawText.of(path),
                cause,
                "name files that you can read on " + ThisProcess.hostName());
    }
}
