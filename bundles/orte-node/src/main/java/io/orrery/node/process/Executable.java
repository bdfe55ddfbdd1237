package io.orrery.node.process;

import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.linux.SystemError;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.EnvironmentEncoder;
import io.orrery.linux.process.Spawn;
import io.orrery.mca.Settings;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Preloading;
import io.orrery.support.Programs;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One program of a job, found and checked on this node.
 *
 * @param environment all that its ranks have in common
 */
record Executable(Path file, List<String> arguments, Map<String, String> environment, String directory) {
    static Executable resolve(Launch.Command command, Settings settings) {
        Path directory = checkedDirectory(command, settings);
        Map<String, String> environment = RankEnvironment.common(settings, command, directory);
        return new Executable(
                find(command.arguments().get(0), searched(environment, settings), directory),
                command.arguments(),
                environment,
                RawText.of(directory));
    }

    /** As {@link #resolve}, for a job with a directory of {@linkplain Preloading preloaded} files. Those have not come yet. */
    static Executable resolveBeside(Path copies, Launch.Command command, Settings settings) {
        Preloading preloading = Preloading.of(settings);
        Path usual = RawText.resolve(directoryOfJob(settings), command.directory());
        Path directory = command.directory().isEmpty() && (preloading.startsThere() || !Files.isDirectory(usual))
                ? copies
                : checkedDirectory(command, settings);
        Map<String, String> environment = RankEnvironment.common(settings, command, directory);
        environment.put(Preloading.DIRECTORY_VARIABLE, RawText.of(copies));
        var arguments = new ArrayList<>(command.arguments());
        Optional<String> copy = preloading.copyOf(command);
        Path file = copy.isPresent()
                ? RawText.resolve(copies, copy.get())
                : find(arguments.get(0), searched(environment, settings), usual);
        if (copy.isPresent() || arguments.get(0).contains("/")) {
            // The name as it was typed may lead nowhere from here, and a program may run or spawn itself by it.
            arguments.set(0, RawText.of(file));
        }
        return new Executable(file, arguments, environment, RawText.of(directory));
    }

    /** Even a rank that inherits nothing is sought on the launcher's PATH. */
    private static Map<String, String> searched(Map<String, String> environment, Settings settings) {
        return environment.containsKey("PATH") ? environment : settings.environment();
    }

    private static Path checkedDirectory(Launch.Command command, Settings settings) {
        Path directory = RawText.resolve(directoryOfJob(settings), command.directory());
        String directoryName = RawText.of(directory);
        if (!Files.isDirectory(directory) || !Files.isExecutable(directory)) {
            String cause = Files.isDirectory(directory)
                    ? "permission denied"
                    : Files.exists(directory) ? "it is not a directory" : "no such directory";
            throw new LaunchFailure(
                    ExitStatus.FAILED,
                    Headline.BAD_WORKING_DIRECTORY.with(directoryName),
                    cause,
                    "create it, or name another with --wdir");
        }
        return directory;
    }

    /** The head has seen to it that PWD names the job's directory. It keeps the links by which the user got there, which may lead elsewhere on this node. */
    private static Path directoryOfJob(Settings settings) {
        Path asTyped =
                RawText.resolve(settings.directory(), settings.environment().getOrDefault("PWD", ""));
        return asTyped.equals(settings.directory()) || Files.isDirectory(asTyped) ? asTyped : settings.directory();
    }

    /** * Returns a command that runs this one.
     *
     * @param purpose why it is wanted, for the message if it is missing
     */
    Executable behind(List<String> wrapper, String purpose) {
        Path where = RawText.resolve(Path.of("/"), directory);
        Optional<Path> found = Programs.find(wrapper.get(0), environment, where)
                .or(() -> Programs.find(wrapper.get(0), Map.of(), where));
        if (found.isEmpty()) {
            throw new LaunchFailure(
                    ExitStatus.NOT_FOUND,
                    Headline.PROGRAM_NOT_FOUND.with(wrapper.get(0)),
                    "it is needed for " + purpose + ", and is not on PATH",
                    "install it");
        }
        var words = new ArrayList<>(wrapper);
        // The wrapper seeks the program again. Where it will find the same one, argv[0] stays as it was typed.
        words.add(
                Programs.find(arguments.get(0), environment, where).equals(Optional.of(file))
                        ? arguments.get(0)
                        : RawText.of(file));
        words.addAll(arguments.subList(1, arguments.size()));
        return new Executable(found.get(), words, environment, directory);
    }

    private static Path find(String name, Map<String, String> environment, Path directory) {
        boolean bare = !name.contains("/");
        var places = new ArrayList<Path>(bare ? Programs.candidates(name, environment, directory) : List.of());
        places.add(RawText.resolve(directory, name));
        for (Path place : places) {
            if (Programs.isRunnable(place)) {
                return place;
            }
        }
        for (Path place : places) {
            if (Files.isRegularFile(place)) {
                throw notExecutable(RawText.of(place), "it lacks execute permission", "chmod +x it");
            }
            if (!bare && Files.exists(place)) {
                throw notExecutable(
                        name,
                        Files.isDirectory(place) ? "it is a directory" : "it is not a regular file",
                        "name a program");
            }
        }
        String cause = bare
                ? "it is neither on PATH nor in " + RawText.of(directory)
                : RawText.of(places.get(0).normalize()) + " does not exist";
        throw new LaunchFailure(
                ExitStatus.NOT_FOUND,
                Headline.PROGRAM_NOT_FOUND.with(name),
                cause,
                "check the spelling, or give its full path");
    }

    private static LaunchFailure notExecutable(String name, String cause, String remedy) {
        return new LaunchFailure(ExitStatus.NOT_EXECUTABLE, Headline.PROGRAM_NOT_EXECUTABLE.with(name), cause, remedy);
    }

    /** Starts one rank. This blocks. */
    Child start(Map<String, String> rankEnvironment, EnvironmentEncoder encoder, List<Integer> descriptors) {
        String path = RawText.of(file);
        try {
            try {
                return new Spawn(path, arguments, rankEnvironment, directory, descriptors).start(encoder);
            } catch (SystemError e) {
                if (e.errno() != SystemError.ENOEXEC || firstLine().contains("\0")) {
                    throw e;
                }
                // As in a shell, a text file without #! is a shell script.
                var script = new ArrayList<>(List.of("sh", path));
                script.addAll(arguments.subList(1, arguments.size()));
                return new Spawn("/bin/sh", script, rankEnvironment, directory, descriptors).start(encoder);
            }
        } catch (SystemError e) {
            throw explain(e);
        }
    }

    private LaunchFailure explain(SystemError error) {
        String name = arguments.get(0);
        if (error.errno() == SystemError.ENOENT && Files.exists(file)) {
            String line = firstLine();
            if (line.startsWith("#!") && line.endsWith("\r")) {
                return notExecutable(
                        name, "its #! line ends in a carriage return (CRLF)", "save it with Unix line ends");
            }
            return notExecutable(
                    name,
                    line.startsWith("#!")
                            ? "its interpreter does not exist: " + line
                            : "its dynamic loader does not exist",
                    "install that, or rebuild the program for this machine");
        }
        if (error.errno() == SystemError.ENOEXEC || error.errno() == SystemError.EACCES) {
            return notExecutable(
                    name, Reasons.of(error), "check that it was built for this machine, and is not on a noexec mount");
        }
        return new LaunchFailure(
                ExitStatus.FAILED, Headline.CANNOT_START_PROGRAM.with(name), Reasons.of(error), error.remedy());
    }

    private String firstLine() {
        try (InputStream in = Files.newInputStream(file)) {
            return RawText.decode(in.readNBytes(256)).split("\n", -1)[0];
        } catch (IOException e) {
            return "\0";
        }
    }
}
