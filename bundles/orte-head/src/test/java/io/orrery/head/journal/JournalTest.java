package io.orrery.head.journal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.api.EndReason;
import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.api.TaskArray;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.head.job.Outcome;
import io.orrery.head.job.Verdict;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JournalTest {
    private static final Instant TIME = Instant.parse("2026-01-02T03:04:05Z");
    private static final Outcome FAILURE = Verdict.of(
                    EndReason.EXIT, 3, new Problem("rank 0 \uDCFF exited", "a\nb", ""))
            .withoutRanks();

    @TempDir
    Path directory;

    private final JournalFiles files = new JournalFiles();

    private static final class Contents implements JournalReader.Receiver {
        final Map<Integer, StoredJob> jobs = new TreeMap<>();
        final Map<Integer, Ending> endings = new TreeMap<>();
        final List<String> warnings = new ArrayList<>();

        @Override
        public void onEnded(StoredJob job, Ending ending) {
            jobs.put(job.id(), job);
            endings.put(job.id(), ending);
        }

        @Override
        public void onUnfinished(StoredJob job) {
            jobs.put(job.id(), job);
        }
    }

    private Path file() {
        return directory.resolve("journal");
    }

    private Journal open(Contents contents) {
        return files.open(file(), contents, contents.warnings::add);
    }

    private Contents read() {
        var contents = new Contents();
        open(contents).close();
        return contents;
    }

    private static JobSpec.Builder job(String... environment) {
        var variables = new LinkedHashMap<String, String>();
        Stream.of(environment).forEach(name -> variables.put(name, "é" + environment.length));
        return JobSpec.builder()
                .program(Program.of("app"))
                .directory(Path.of("/jobs"))
                .environment(variables);
    }

    private static Ending ending(Outcome outcome) {
        return new Ending(outcome, 1, Optional.of(TIME), TIME, 0);
    }

    private static final List<JobSpec> JOBS = List.of(
            job("A", "B").key("k").build(),
            job("A", "C").array(TaskArray.range(10, 30, 10)).retries(2).build(),
            job("A", "C").held(true).build());

    /** Each call adds one line. */
    private byte[] writeCampaign() throws IOException {
        Journal journal = open(new Contents());
        for (int id = 1; id <= JOBS.size(); id++) {
            journal.submitted(id, TIME, 1, JOBS.get(id - 1));
        }
        journal.ended(1, ending(FAILURE), () -> {});
        journal.taskEnded(2, 30, Outcome.SUCCESS, () -> {});
        journal.retrying(2, OptionalInt.of(10), 1);
        journal.taskEnded(2, 20, FAILURE, () -> {});
        journal.held(3, false, () -> {});
        journal.close();
        return Files.readAllBytes(file());
    }

    private static void assertWholeCampaign(Contents contents) {
        assertThat(contents.jobs.values()).extracting(StoredJob::spec).isEqualTo(JOBS);
        assertThat(contents.endings).isEqualTo(Map.of(1, ending(FAILURE)));
        StoredJob array = contents.jobs.get(2);
        assertThat(array.endedTasks()).hasToString("{1, 2}");
        assertThat(array.nextAttempts()).isEqualTo(Map.of(0, 1));
        assertThat(array.failures())
                .singleElement()
                .matches(task -> task.index() == 20
                        && task.problem().equals(FAILURE.result().failure()));
        assertThat(contents.jobs.get(3).isHeld()).isFalse();
        assertThat(contents.warnings).isEmpty();
    }

    @Test
    void allThatWasRecordedComesBack() throws IOException {
        writeCampaign();
        assertWholeCampaign(read());
        assertThat(Files.getPosixFilePermissions(file())).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aFileThatAnEditorHasSavedIsTheSame() throws IOException {
        String text = new String(writeCampaign(), US_ASCII);
        Files.writeString(file(), "\r\n" + text.replace("\n", " \r\n\r\n").strip());
        assertWholeCampaign(read());
        assertWholeCampaign(read());
    }

    @Test
    void aFileCutAtAnyByteKeepsItsWholeLinesAndTakesMore() throws IOException {
        byte[] whole = writeCampaign();
        String text = new String(whole, US_ASCII);
        for (int length = 0; length <= whole.length; length++) {
            Files.write(file(), Arrays.copyOf(whole, length));
            // A record is whole without its newline.
            long lines = text.chars()
                    .limit(length + 1L)
                    .filter(character -> character == '\n')
                    .count();
            boolean isCut = length > 0 && whole[length - 1] != '\n' && whole[length] != '\n';
            var first = new Contents();
            Journal journal = open(first);
            journal.submitted(4, TIME, 1, job("D").build());
            journal.close();
            Contents second = read();
            assertThat(first.warnings).as("at byte %d", length).hasSize(isCut ? 1 : 0);
            assertThat(first.jobs).hasSize((int) Math.min(lines, 3));
            assertThat(first.endings).hasSize(lines > 3 ? 1 : 0);
            assertThat(second.jobs).hasSize(first.jobs.size() + 1);
            assertThat(second.jobs.get(4).spec()).isEqualTo(job("D").build());
            assertThat(second.warnings).isEmpty();
        }
    }

    @Test
    void anyChangedByteIsRefusedWithItsLineAndTheFileStays() throws IOException {
        byte[] whole = writeCampaign();
        int line = 1;
        for (int at = 0; at < whole.length - 1; at++) {
            byte[] damaged = whole.clone();
            damaged[at] ^= 1;
            Files.write(file(), damaged);
            assertThatThrownBy(this::read)
                    .as("at byte %d", at)
                    .isInstanceOf(ProblemException.class)
                    .hasMessageContaining("line " + line + " ");
            assertThat(file()).hasBinaryContent(damaged);
            line += whole[at] == '\n' ? 1 : 0;
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            my notes                           | line 1 is damaged
            {"name":"another file"}            | line 1 is damaged
            '{"version":2,"record":"x"}\n'     | has version 2
            """)
    void anotherKindOfFileIsLeftAlone(String text, String message) throws IOException {
        Files.writeString(file(), text);
        assertThatThrownBy(this::read).hasMessageContaining(message);
        assertThat(file()).hasContent(text);
    }

    @Test
    void oneFileServesOneMachineAtATime() {
        Journal first = open(new Contents());
        assertThatThrownBy(this::read).hasMessageContaining("is in use");
        first.close();
        assertThat(read().jobs).isEmpty();
    }

    @Test
    void aFullDiskRefusesNewJobsAndKeepsTheEndsOfOldOnes() throws IOException {
        var full = new AtomicBoolean();
        var written = new ByteArrayOutputStream();
        var warnings = new CopyOnWriteArrayList<String>();
        JournalWriter.Disk disk = new JournalWriter.Disk() {
            @Override
            public void append(byte[] lines, boolean sync) throws IOException {
                if (full.get()) {
                    throw new IOException("No space left on device");
                }
                written.writeBytes(lines);
            }

            @Override
            public void close() {}
        };
        var writer = new JournalWriter("j", disk, Map.of(), warnings::add);
        writer.start();
        var journal = new Journal(writer);
        journal.submitted(1, TIME, 1, job("A").build());
        full.set(true);
        journal.ended(1, ending(Outcome.SUCCESS), () -> {});
        assertThatThrownBy(() -> journal.submitted(2, TIME, 1, job("B").build()))
                .hasMessageContaining("space left");
        full.set(false);
        journal.submitted(3, TIME, 1, job("B").build());
        journal.close();
        Files.write(file(), written.toByteArray());
        Contents contents = read();
        assertThat(contents.jobs).containsOnlyKeys(1, 3);
        assertThat(contents.jobs.get(3).spec()).isEqualTo(job("B").build());
        assertThat(contents.endings).containsOnlyKeys(1);
        assertThat(warnings).singleElement().asString().contains("kept until there is room");
    }
}
