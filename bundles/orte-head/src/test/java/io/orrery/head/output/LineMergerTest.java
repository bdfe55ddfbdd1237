package io.orrery.head.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Output;
import io.orrery.head.job.Roster;
import io.orrery.support.MemoryBudget;
import io.orrery.wireup.JobMap;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class LineMergerTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private long now;
    private MemoryBudget memory = new MemoryBudget(1L << 30, "here");
    private LineMerger merger = merger(text(true, Optional.empty()));

    private LineMerger merger(LineFormat format) {
        out.reset();
        return new LineMerger(format, new OutputBuffer(out), memory.open(1), () -> now);
    }

    private void untagged() {
        merger = merger(text(false, Optional.empty()));
    }

    private void write(int rank, String text) throws IOException {
        merger.accept(rank, Output.Channel.STDOUT, text.getBytes(ISO_8859_1));
    }

    private String after(long millis) throws IOException {
        now += millis;
        merger.tick();
        return out.toString(ISO_8859_1);
    }

    @Test
    void aPromptIsShownWhenTheStreamIsQuietAndTaggedOnce() throws IOException {
        write(0, "name? ");
        assertThat(after(199)).isEmpty();
        assertThat(after(1)).isEqualTo("[1,0]<stdout>:name? ");
        write(0, "ok\n\n");
        assertThat(after(0)).isEqualTo("[1,0]<stdout>:name? ok\n[1,0]<stdout>:\n");
    }

    @Test
    void aSlowLineIsHeldWhileOthersTalk() throws IOException {
        untagged();
        write(0, "a");
        for (int i = 0; i < 3; i++) {
            after(150);
            write(1, "x\n");
        }
        write(0, "b\n");
        assertThat(after(0)).isEqualTo("x\nx\nx\nab\n");
    }

    @Test
    void othersWaitALittleForAnOpenLineAndThenCutIt() throws IOException {
        untagged();
        write(0, "a");
        after(200);
        write(1, "x\n");
        after(500);
        write(0, "b\nc");
        assertThat(after(200)).isEqualTo("ab\nx\nc");
        write(1, "y\n");
        assertThat(after(1000)).isEqualTo("ab\nx\nc\ny\n");
    }

    @Test
    void aProgressBarIsShownThoughItNeverPauses() throws IOException {
        untagged();
        for (int i = 0; i < 3; i++) {
            write(0, "\r" + i);
            after(100);
        }
        assertThat(after(0)).isEqualTo("\r0\r1\r2");
    }

    @Test
    void theEndOfAStdioBufferIsNoPrompt() throws IOException {
        untagged();
        write(0, "x\n" + "y".repeat(4094));
        assertThat(after(5000)).isEqualTo("x\n");
    }

    @Test
    void lastLinesAreKeptApartUnlessBinary() throws IOException {
        for (String text : List.of("abc", "a\0c")) {
            untagged();
            for (int rank = 0; rank < 2; rank++) {
                write(rank, text);
                write(rank, "");
            }
            merger.finish();
            assertThat(after(0)).isEqualTo(text.equals("abc") ? "abc\nabc" : text + text);
        }
    }

    @Test
    void aLineOfOneMebibyteIsWholeAndALongerOneIsNotHeld() throws IOException {
        untagged();
        write(0, "a".repeat(1 << 20));
        write(1, "x\n");
        assertThat(after(0)).isEqualTo("x\n");
        write(0, "a");
        assertThat(after(0)).hasSize(3 + (1 << 20));
    }

    @Test
    void timestampsAreCtime() throws IOException {
        merger = merger(text(true, Optional.of(Clock.fixed(Instant.parse("2014-09-01T08:14:13Z"), ZoneOffset.UTC))));
        write(0, "hi\n");
        assertThat(after(0)).isEqualTo("Mon Sep  1 08:14:13 2014[1,0]<stdout>:hi\n");
    }

    @Property(seed = "1", tries = 300)
    void linesInAnyPiecesArriveWholeAndInOrder(@ForAll long seed) throws IOException {
        merger = merger(text(true, Optional.empty()));
        var random = new Random(seed);
        List<StringBuilder> written =
                Stream.generate(StringBuilder::new).limit(3).toList();
        for (int step = 0; step < 60; step++) {
            int rank = step < 57 ? random.nextInt(3) : step - 57;
            String piece = step < 57
                    ? random.ints(1 + random.nextInt(25), 0, 9)
                            .mapToObj(n -> n == 0 ? "\n" : "" + n)
                            .collect(Collectors.joining())
                    : "\n";
            written.get(rank).append(piece);
            write(rank, piece);
            after(random.nextInt(16));
        }
        merger.finish();
        for (int rank = 0; rank < 3; rank++) {
            String tag = "[1," + rank + "]<stdout>:";
            assertThat(after(0).lines().filter(line -> line.startsWith(tag)).map(line -> line.substring(tag.length())))
                    .isEqualTo(written.get(rank).toString().lines().toList());
        }
    }

    @Property(seed = "1", tries = 300)
    void xmlIsWellFormedWhateverIsPrinted(@ForAll @Size(max = 6) List<byte[]> pieces, @ForAll long seed)
            throws Exception {
        merger = merger(new XmlFormat());
        var random = new Random(seed);
        for (byte[] piece : pieces) {
            merger.accept(random.nextInt(2), Output.Channel.STDERR, piece);
            after(random.nextInt(1500));
        }
        merger.finish();
        byte[] document = (XmlFormat.START + after(0) + XmlFormat.END).getBytes(ISO_8859_1);
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(new ByteArrayInputStream(document))
                        .getDocumentElement()
                        .getTagName())
                .isEqualTo("mpirun");
    }

    @Test
    void xmlKeepsACharacterThatArrivesInTwoPieces() throws IOException {
        merger = merger(new XmlFormat());
        write(0, "<\u00c5");
        after(200);
        write(0, "\u00bc\u001b\u00ff\n");
        assertThat(out.toString(UTF_8)).isEqualTo("<stdout rank=\"0\">&lt;ż␛&#255;&#010;</stdout>\n");
    }

    private static TextFormat text(boolean tagged, Optional<Clock> clock) {
        var roster = new Roster();
        roster.add(1, new JobMap(List.of("n"), new int[1000], List.of(1000), 0));
        return new TextFormat(roster, tagged, clock, "");
    }
}
