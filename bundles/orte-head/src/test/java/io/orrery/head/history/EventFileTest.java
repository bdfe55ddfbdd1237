package io.orrery.head.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.DvmEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventFileTest {
    @TempDir
    Path directory;

    private static List<Long> sequencesAfter(EventFile file, long since) throws IOException {
        var sequences = new ArrayList<Long>();
        EventFile.Cursor cursor = file.new Cursor(since);
        for (List<String> lines = cursor.next(); !lines.isEmpty(); lines = cursor.next()) {
            lines.forEach(line -> sequences.add(DvmEvent.fromJson(line).sequence()));
        }
        return sequences;
    }

    private static String event(int bytes) {
        return "{\"text\":\"" + "x".repeat(bytes) + "\"}";
    }

    @Test
    void aReplayStartsRightAfterAnySequence() throws IOException {
        var dice = new Random(1);
        try (EventFile file = EventFile.temporary(directory, 1 << 30)) {
            assertThat(directory).isEmptyDirectory();
            for (int count = 0; count < 2000; count++) {
                file.append(List.of(event(dice.nextInt(dice.nextInt(200) == 0 ? 200_000 : 300))));
            }
            for (long since = 0; since <= 2100; since += 1 + dice.nextInt(150)) {
                assertThat(sequencesAfter(file, since))
                        .isEqualTo(
                                LongStream.rangeClosed(since + 1, 2000).boxed().toList());
            }
        }
    }

    @Test
    void theSequenceGoesOnAfterALineThatWasCutShort() throws IOException {
        Path path = directory.resolve("events");
        try (EventFile file = EventFile.at(path, false, 1 << 30)) {
            file.append(List.of(event(1), event(100_000)));
        }
        Files.writeString(path, "{\"sequence\":3,\"te", StandardOpenOption.APPEND);
        try (EventFile file = EventFile.at(path, true, 1 << 30)) {
            file.append(List.of(event(1)));
            assertThat(sequencesAfter(file, 0)).containsExactly(1L, 2L, 3L);
        }
        try (EventFile ofNewJournal = EventFile.at(path, false, 1 << 30)) {
            assertThat(sequencesAfter(ofNewJournal, 0)).isEmpty();
        }
    }

    @Test
    void aFullFileStartsAgainUnderItsReader() throws IOException {
        try (EventFile file = EventFile.temporary(directory, 1000)) {
            file.append(List.of(event(800)));
            EventFile.Cursor cursor = file.new Cursor(0);
            assertThat(cursor.next()).hasSize(1);
            file.append(List.of(event(300)));
            assertThat(cursor.next()).singleElement().asString().startsWith("{\"sequence\":2,");
            assertThat(sequencesAfter(file, 0)).containsExactly(2L);
        }
    }
}
