package io.orrery.wireup.pmix.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Loads the libpmix that a rank has loaded. A rank has connected by now, so its memory map names the file, whether an
 * RPATH, a wrapper's LD_LIBRARY_PATH or a plug-in led to it.
 */
final class RanksLibpmix {
    private static final Pattern LIBPMIX = Pattern.compile(".*/libpmix\\.so[.0-9]*");
    private static final Pattern MISSING =
            Pattern.compile("^([^/\\s]+): cannot open shared object file", Pattern.MULTILINE);

    /** JNA unloads a library that nothing refers to. */
    private final List<NativeLibrary> dependencies = new ArrayList<>();

    /** @throws UnsatisfiedLinkError if no rank of the job has one that serves */
    Libpmix load(String job) {
        var failure = new UnsatisfiedLinkError("the program has loaded no libpmix.so");
        var tried = new HashSet<String>();
        for (ProcessHandle process : ProcessHandle.current().parent().stream()
                .flatMap(ProcessHandle::descendants)
                .toList()) {
            List<String> files = filesMappedBy(process.pid(), job);
            for (String file : files) {
                if (LIBPMIX.matcher(file).matches() && tried.add(file)) {
                    try {
                        dependencies.add(open(file, files, new HashSet<>()));
                        return new Libpmix(file);
                    } catch (UnsatisfiedLinkError e) {
                        failure = e;
                    }
                }
            }
        }
        throw failure;
    }

    /** Returns nothing for another user's process, whose code we must not run, or for another job's. */
    private static List<String> filesMappedBy(long pid, String job) {
        Path process = Path.of("/proc/" + pid);
        try {
            if (!Files.getOwner(process).equals(Files.getOwner(Path.of("/proc/self/")))) {
                return List.of();
            }
            if (!new String(Files.readAllBytes(process.resolve("environ")), UTF_8)
                    .contains("PMIX_NAMESPACE=" + job + "-")) {
                return List.of();
            }
            return new String(Files.readAllBytes(process.resolve("maps")), UTF_8)
                    .lines()
                    .filter(line -> line.contains("/"))
                    .map(line -> line.substring(line.indexOf('/')))
                    .distinct()
                    .toList();
        } catch (IOException ended) {
            return List.of();
        }
    }

    /** What the library needs, and our own search path lacks, is taken from beside the rank's files. */
    private NativeLibrary open(String file, List<String> mapped, Set<String> sought) {
        while (true) {
            try {
                return NativeLibrary.getInstance(file);
            } catch (UnsatisfiedLinkError e) {
                Matcher missing = MISSING.matcher(String.valueOf(e.getMessage()));
                if (!missing.find() || !sought.add(missing.group(1))) {
                    throw e;
                }
                Path needed = mapped.stream()
                        .map(other -> Path.of(other).resolveSibling(missing.group(1)))
                        .filter(Files::exists)
                        .findFirst()
                        .orElseThrow(() -> e);
                dependencies.add(open(needed.toString(), mapped, sought));
            }
        }
    }
}
