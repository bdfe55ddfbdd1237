package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.header.Parameters;
import aQute.bnd.osgi.Analyzer;
import aQute.bnd.osgi.Domain;
import aQute.bnd.osgi.Jar;
import aQute.bnd.version.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Today's public API still has all that the release had. */
class ReleasedApiIT {
    @TempDir
    static Path shared;

    private static Path classes;
    private static List<Path> released;
    private static List<Path> today;

    @TempDir
    Path directory;

    @BeforeAll
    static void compileTheRelease() throws Exception {
        classes = Release.api(shared);
        released = List.of(pack(shared.resolve("released.jar"), classes));
        try (Stream<Path> files = Files.walk(ShellTest.DISTRIBUTION)) {
            today = files.filter(file -> file.toString().matches(".*/(bundles/|lib/launcher-)[^/]*\\.jar"))
                    .toList();
        }
    }

    /** A later folder's classes replace an earlier one's. */
    private static Path pack(Path file, Path... folders) throws Exception {
        try (var jar = new Jar("api")) {
            for (Path folder : folders) {
                jar.addAll(new Jar(folder.toFile()));
            }
            jar.write(file.toFile());
        }
        return file;
    }

    @Test
    void nothingBreaksInSourceOrInBinary() {
        assertThat(ApiBreaks.between(released, today)).isEmpty();
    }

    @Test
    void theReleasesProgramsStillCompile() throws IOException {
        Release.compile(Release.FOLDER.resolve("vendor"), today, directory);
        Release.compile(Release.FOLDER.resolve("embedder"), today, directory);
    }

    @Test
    void eachPackageIsStillExportedInAVersionThatOldBundlesAccept() throws Exception {
        var exports = new Parameters();
        for (Path jar : today) {
            exports.putAll(Domain.domain(jar.toFile()).getExportPackage());
        }
        try (var analyzer = new Analyzer(new Jar(released.get(0).toFile()))) {
            analyzer.analyze();
            assertThat(analyzer.getContained().keySet()).hasSizeGreaterThan(10);
            analyzer.getContained().forEach((name, then) -> {
                // The launcher is no bundle.
                if (!name.getFQN().equals("io.orrery.launcher")) {
                    assertThat(exports).containsKey(name.getFQN());
                    assertThat(exports.get(name.getFQN())).as("%s", name).doesNotContainKey("x-internal:");
                    var old = new Version(then.getVersion());
                    assertThat(new Version(exports.get(name.getFQN()).getVersion()))
                            .as("the version of %s", name)
                            .isGreaterThanOrEqualTo(old)
                            .isLessThan(old.bumpMajor());
                }
            });
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            api/Job             | public int id\\(\\);             | ''                       | Job.id: METHOD_REMOVED
            api/Job             | int id                           | long id                  | Job.id: METHOD_RETURN_TYPE_CHANGED
            api/Job             | id\\(\\)                         | id() throws Exception    | Job.id: METHOD_NOW_THROWS_CHECKED_EXCEPTION
            mca/Lease           | <C>                              | <C, D>                   | Lease: CLASS_GENERIC_TEMPLATE_CHANGED
            api/Job             | <JobResult>                      | <String>                 | Job.result: GENERICS_CHANGED
            api/Dvm             | extends AutoCloseable            | ''                       | INTERFACE_REMOVED
            api/Program         | String\\.\\.\\.                  | String[]                 | Program.of: METHOD_NO_LONGER_VARARGS
            api/JobStatus       | QUEUED                           | WAITING                  | State.QUEUED: FIELD_REMOVED
            api/Hosts           | String file                      | String file, int more    | Hosts.new: CONSTRUCTOR_REMOVED
            api/Hosts           | String list, String file         | String file, String list | Hosts: RECORD_COMPONENTS_CHANGED
            api/Hosts           | file\\) \\{                      | file, int more) { public Hosts(String a, String b) { this(a, b, 0); } | Hosts: RECORD_COMPONENTS_CHANGED
            wireup/Wireup       | public void close\\(\\);         | $0 void pause();         | Session.pause: METHOD_ADDED_TO_INTERFACE
            wireup/Wireup       | default (void ended.*) \\{.*     | $1;                      | Session.ended: METHOD_NOW_ABSTRACT
            wireup/Wireup       | extends io.orrery.mca.Selectable | $0, Runnable             | Wireup
            mca/McaComponent    | public int priority\\(\\);       | $0 int weight();         | McaComponent.weight: METHOD_ABSTRACT_ADDED_TO_CLASS
            launcher/Standalone | public static Embedded           | static Embedded          | Standalone.start: METHOD_LESS_ACCESSIBLE
            """)
    void aBreakIsFound(String type, String pattern, String replacement, String found) throws Exception {
        assertThat(breaksAfter(type, pattern, replacement)).anyMatch(line -> line.contains(found));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            api/Job          | public int id\\(\\);       | $0 void pause();
            api/JobStatus    | QUEUED                     | HELD, QUEUED
            api/Hosts        | file\\) \\{                | $0 public int count() { return 0; }
            wireup/Wireup    | public void close\\(\\);   | $0 default void pause() {}
            mca/McaComponent | public int priority\\(\\); | $0 int weight() default 1;
            """)
    void theApiMayGrow(String type, String pattern, String replacement) throws Exception {
        assertThat(breaksAfter(type, pattern, replacement)).isEmpty();
    }

    private List<String> breaksAfter(String type, String pattern, String replacement) throws Exception {
        Path stub = Release.FOLDER.resolve("api/io/orrery/" + type + ".java");
        assertThat(Files.readString(stub)).containsPattern(pattern);
        Path sources = Files.createDirectory(directory.resolve("sources"));
        Files.writeString(
                sources.resolve(stub.getFileName()), Files.readString(stub).replaceFirst(pattern, replacement));
        Path changed = Release.compile(sources, List.of(classes), directory.resolve("classes"));
        return ApiBreaks.between(released, List.of(pack(directory.resolve("changed.jar"), classes, changed)));
    }
}
