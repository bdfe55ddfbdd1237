package io.orrery.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PmiWireTest {
    @Property(seed = "1")
    void messagesSurviveAnyCutting(
            @ForAll PmiFormat format,
            @ForAll @Size(max = 5)
                    List<@net.jqwik.api.constraints.CharRange(from = ' ', to = 'ÿ') @StringLength(max = 60) String>
                            values,
            @ForAll @IntRange(min = 1, max = 40) int piece)
            throws PmiException {
        List<PmiMessage> sent = values.stream()
                .map(value -> PmiMessage.of("put", "key", "k", "value", value))
                .toList();
        var wire = new ByteArrayOutputStream();
        sent.forEach(message -> wire.writeBytes(format.encode(message)));
        var reader = new PmiReader();
        var received = new ArrayList<PmiMessage>();
        for (int at = 0; at < wire.size(); at += piece) {
            reader.feed(Arrays.copyOfRange(wire.toByteArray(), at, Math.min(at + piece, wire.size())));
            for (PmiMessage message = reader.next(format); message != null; message = reader.next(format)) {
                received.add(message);
            }
        }
        assertThat(received).isEqualTo(sent);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0 0 0 0|(vector,(0,1,4))",
                "0 0 1 1 2 2|(vector,(0,3,2))",
                "0 1 2 0 1 2 0|(vector,(0,3,1))",
                "0 0 1 1 0 1 2|(vector,(0,2,2),(0,3,1))",
                "1 1 1 0|(vector,(1,1,3),(0,1,1))"
            })
    void mappingsAreCompact(String nodes, String mapping) {
        assertThat(ProcessMapping.encode(
                        Stream.of(nodes.split(" ")).mapToInt(Integer::parseInt).toArray()))
                .isEqualTo(mapping);
    }

    @Property(seed = "1")
    void repeatingAMappingGivesThePlacement(@ForAll @Size(min = 1, max = 30) List<@IntRange(max = 2) Integer> nodes) {
        var period = new ArrayList<Integer>();
        Pattern.compile("\\((\\d+),(\\d+),(\\d+)\\)")
                .matcher(ProcessMapping.encode(
                        nodes.stream().mapToInt(node -> node).toArray()))
                .results()
                .forEach(block -> {
                    for (int node = 0; node < Integer.parseInt(block.group(2)); node++) {
                        period.addAll(Collections.nCopies(
                                Integer.parseInt(block.group(3)), Integer.parseInt(block.group(1)) + node));
                    }
                });
        assertThat(IntStream.range(0, nodes.size()).mapToObj(rank -> period.get(rank % period.size())))
                .isEqualTo(nodes);
    }
}
