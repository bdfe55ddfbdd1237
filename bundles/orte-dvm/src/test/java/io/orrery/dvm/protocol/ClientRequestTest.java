package io.orrery.dvm.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.base.RawText;
import io.orrery.linux.process.Limits;
import io.orrery.support.ResourceLimits;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ClientRequestTest {
    private static String text(byte[] bytes) {
        return RawText.decode(bytes).replace('\0', ' ');
    }

    private static byte[] fieldsOf(ClientRequest request) {
        byte[] encoded = request.encode();
        return Arrays.copyOfRange(encoded, Integer.BYTES, encoded.length);
    }

    private static ClientRequest request(List<byte[]> words) {
        List<String> texts = words.stream().map(ClientRequestTest::text).toList();
        var environment = new LinkedHashMap<String, String>();
        texts.forEach(value -> environment.put("V" + environment.size(), value));
        Map<String, Long> soft =
                ResourceLimits.NAMES.stream().collect(Collectors.toMap(name -> name, name -> name.length() - 3L));
        return new ClientRequest(new Limits(027, soft), 5, 80, "/a b", texts, environment);
    }

    @Property(seed = "1", tries = 200)
    void anyBytesArriveAsTheyWereSent(@ForAll List<byte[]> words) {
        assertThat(ClientRequest.decode(fieldsOf(request(words)))).contains(request(words));
    }

    @Property(seed = "1", tries = 200)
    void oneThatEndsBeforeItsArgumentsIsRefused(@ForAll @IntRange(min = 0, max = 1000) int cut) {
        byte[] fields = fieldsOf(request(List.of(new byte[] {'x'}, new byte[] {'y'})));
        int lastArgument = new String(fields, ISO_8859_1).indexOf("\0y\0");

        assertThat(ClientRequest.decode(Arrays.copyOf(fields, cut % lastArgument)))
                .isEmpty();
    }
}
