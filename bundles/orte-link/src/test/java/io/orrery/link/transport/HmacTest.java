package io.orrery.link.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class HmacTest {
    @Test
    void agreesWithTheJdkForKeysShorterAndLongerThanABlock() throws Exception {
        var random = new Random(1);
        Mac mac = Mac.getInstance("HmacSHA256");
        for (int length = 1; length < 200; length++) {
            byte[] key = new byte[length];
            byte[] first = new byte[random.nextInt(100)];
            byte[] second = new byte[random.nextInt(100)];
            List.of(key, first, second).forEach(random::nextBytes);
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            mac.update(first);

            assertThat(Hmac.sha256(key, first, second)).isEqualTo(mac.doFinal(second));
        }
    }
}
