package io.orrery.link.launch;

import io.orrery.base.RawText;
import io.orrery.linux.process.PrivateDirectories;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Private files that hold tickets, for daemons that standard input does not reach. Nothing is written before {@link
 * #write}, and each file is named after a daemon. Its methods may block.
 */
final class TicketFiles implements AutoCloseable {
    static final Variable<String> DIRECTORY = Variable.string(
                    "plm_base_ticket_dir",
                    "A directory that all nodes see, for tickets where the agent passes no standard input. Default: the working, home and temporary directories")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);

    private static final Set<PosixFilePermission> PRIVATE_DIRECTORY = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> PRIVATE_FILE = PosixFilePermissions.fromString("rw-------");

    private final List<Path> directories;
    private final Set<Path> made = new HashSet<>();
    private boolean closed;

    /** @param places each gets a copy, since nothing tells which of them a node sees */
    TicketFiles(List<Path> places) {
        String name = "." + PrivateDirectories.newName("ticket");
        directories =
                places.stream().distinct().map(place -> place.resolve(name)).toList();
    }

    /** Returns the directories that nodes may share. */
    static List<Path> usualPlaces(Settings settings) {
        String chosen = settings.get(DIRECTORY);
        Path here = settings.directory();
        return !chosen.isEmpty()
                ? List.of(RawText.resolve(here, chosen))
                : Stream.of(
                                here,
                                RawText.resolve(here, settings.environment().getOrDefault("HOME", "")),
                                PrivateDirectories.temporaryRoot(settings.environment(), here))
                        .toList();
    }

    /** Returns the directories that it may create. */
    List<Path> directories() {
        return directories;
    }

    /**
     * Returns the copies that could be written.
     *
     * @throws IOException if there is none
     */
    synchronized List<Path> write(int daemon, byte[] ticket) throws IOException {
        var written = new ArrayList<Path>();
        IOException failure = new IOException("the launch has ended");
        for (Path directory : closed ? List.<Path>of() : directories) {
            try {
                written.add(write(directory, daemon, ticket));
            } catch (IOException e) {
                failure = e;
            }
        }
        if (written.isEmpty()) {
            throw failure;
        }
        return written;
    }

    private Path write(Path directory, int daemon, byte[] ticket) throws IOException {
        if (!made.contains(directory)) {
            Files.createDirectory(directory, PosixFilePermissions.asFileAttribute(PRIVATE_DIRECTORY));
            made.add(directory);
        }
        // Some file systems, such as SMB shares, take a mode and ignore it.
        if (!PRIVATE_DIRECTORY.containsAll(Files.getPosixFilePermissions(directory, LinkOption.NOFOLLOW_LINKS))) {
            throw new IOException(directory.getParent() + " cannot keep a file private");
        }
        Path file = directory.resolve(Integer.toString(daemon));
        return Files.write(Files.createFile(file, PosixFilePermissions.asFileAttribute(PRIVATE_FILE)), ticket);
    }

    synchronized void remove(int daemon) {
        made.forEach(directory -> PrivateDirectories.remove(directory.resolve(Integer.toString(daemon))));
    }

    @Override
    public synchronized void close() {
        closed = true;
        made.forEach(PrivateDirectories::remove);
        made.clear();
    }
}
