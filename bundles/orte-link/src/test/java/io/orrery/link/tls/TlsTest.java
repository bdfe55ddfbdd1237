package io.orrery.link.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each pairing of the real implementations, in memory. */
class TlsTest {
    private static final byte[] KEY = "k".repeat(32).getBytes(US_ASCII);
    private static final String JDK = "the JDK";
    private static final String SYSTEM = "the system's OpenSSL";
    private static final String OLD = "OpenSSL 1.1.1";

    private final List<TlsContext> contexts = new ArrayList<>();
    private final List<TlsSession> sessions = new ArrayList<>();
    private final Random random = new Random(1);

    static Stream<Arguments> pairings() {
        List<String> all = List.of(JDK, SYSTEM, OLD);
        return all.stream().flatMap(client -> all.stream().map(server -> Arguments.of(client, server)));
    }

    private static Libssl library(String which) throws IOException {
        if (which.equals(OLD)) {
            // As conda-forge's MPIs, it is optional in CI too.
            Path file = Path.of(
                    System.getenv().getOrDefault("ORRERY_TEST_MPIS", "/opt/orrery-test-mpis"),
                    "openssl/lib/libssl.so.1.1");
            Assumptions.assumeTrue(Files.exists(file), "needs conda-forge's openssl=1.1.1, for " + file);
            var library = new Libssl(file.toString());
            assertThat(library.version()).startsWith(OLD);
            return library;
        }
        try {
            return new Libssl("libssl.so.3");
        } catch (UnsatisfiedLinkError e) {
            Assumptions.assumeTrue(System.getenv("CI") != null, "needs libssl.so.3");
            throw e;
        }
    }

    /** OpenSSL changes its key after each few records here, and after millions in earnest. */
    private TlsSession session(String which, byte[] key, boolean isClient) throws Exception {
        TlsContext context = which.equals(JDK) ? new JdkContext(key) : new OpenSslContext(library(which), key, 5);
        contexts.add(context);
        sessions.add(context.newSession(isClient));
        return sessions.get(sessions.size() - 1);
    }

    @AfterEach
    void closeAll() {
        contexts.forEach(TlsContext::close);
        sessions.forEach(TlsSession::close);
    }

    /** Feeds the bytes in parts of any size, and returns what they decrypt to. */
    private byte[] deliver(ByteBuffer output, TlsSession to) throws IOException {
        byte[] bytes = copy(output);
        var plain = new ByteArrayOutputStream();
        int done = 0;
        do {
            int count = Math.min(bytes.length - done, 1 + random.nextInt(1 << random.nextInt(19)));
            ByteBuffer in = ByteBuffer.wrap(bytes, done, count);
            done += count;
            for (ByteBuffer part = to.read(in); part != null; part = to.read(in)) {
                plain.writeBytes(copy(part));
            }
        } while (done < bytes.length);
        return plain.toByteArray();
    }

    private static byte[] copy(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }

    private void shakeHands(TlsSession client, TlsSession server) throws IOException {
        for (int round = 0; round < 3; round++) {
            deliver(server.takeOutput(), client);
            deliver(client.takeOutput(), server);
        }
    }

    @ParameterizedTest
    @MethodSource("pairings")
    void bytesCrossBothWaysHoweverTheyAreCut(String dialer, String acceptor) throws Exception {
        List<TlsSession> ends = List.of(session(dialer, KEY, true), session(acceptor, KEY, false));
        shakeHands(ends.get(0), ends.get(1));
        assertThat(ends).allMatch(TlsSession::isEstablished);
        for (int i = 0; i < 40; i++) {
            int from = random.nextInt(2);
            byte[] message = new byte[i == 0 ? 400_000 : 1 + random.nextInt(1 << random.nextInt(17))];
            random.nextBytes(message);
            assertThat(Arrays.equals(deliver(ends.get(from).write(message), ends.get(1 - from)), message))
                    .isTrue();
        }
    }

    @ParameterizedTest
    @MethodSource("pairings")
    void anotherKeyIsRefused(String dialer, String acceptor) throws Exception {
        TlsSession client = session(dialer, KEY, true);
        TlsSession server = session(acceptor, "x".repeat(32).getBytes(US_ASCII), false);
        assertThatIOException().isThrownBy(() -> shakeHands(client, server));
        assertThat(List.of(client, server)).noneMatch(TlsSession::isEstablished);
    }

    /** The client above gives up first, so this one trusts any server, and has no certificate. */
    @ParameterizedTest
    @ValueSource(strings = {JDK, SYSTEM, OLD})
    void aServerDemandsTheKeyToo(String acceptor) throws Exception {
        SSLContext trusting = SSLContext.getInstance("TLSv1.3");
        trusting.init(new KeyManager[0], new TrustManager[] {new TrustsAll()}, null);
        SSLEngine engine = trusting.createSSLEngine();
        engine.setUseClientMode(true);
        var client = new JdkSession(engine);
        TlsSession server = session(acceptor, KEY, false);
        assertThatIOException().isThrownBy(() -> shakeHands(client, server));
        assertThat(client.isEstablished()).isTrue();
        assertThat(server.isEstablished()).isFalse();
    }

    @Test
    void aLibraryThatIsMissingOrIsNoOpenSslLeavesItToTheJdk() throws Exception {
        var log = new ArrayList<String>();
        try (TlsContext context = TlsContext.open(KEY, List.of("/absent/libssl.so", "libm.so.6"), log::add)) {
            assertThat(context).isInstanceOf(JdkContext.class);
        }
        assertThat(log).hasSize(3).endsWith("uses the JDK");
    }

    private static final class TrustsAll implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
