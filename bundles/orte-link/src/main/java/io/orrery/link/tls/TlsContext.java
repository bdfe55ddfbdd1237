package io.orrery.link.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.function.Consumer;

/**
 * Makes TLS 1.3 sessions that accept only a peer with the same key. The JDK takes no pre-shared key, so that key is the
 * private half of an Ed25519 pair, and both ends show and demand the one {@link SharedCertificate} that it gives. Once
 * made, a context and its sessions are confined to one thread.
 */
public interface TlsContext extends AutoCloseable {
    List<String> USUAL_LIBRARIES = List.of("libssl.so.3", "libssl.so.1.1");

    /**
     * Uses the first of these libraries that works, or else the JDK, which is many times slower. This blocks.
     *
     * @param key 32 secret bytes
     * @param libraries names or paths of OpenSSL's libssl
     * @param log is told which one serves, and why others do not
     * @throws GeneralSecurityException if not even the JDK can
     */
    static TlsContext open(byte[] key, List<String> libraries, Consumer<String> log) throws GeneralSecurityException {
        for (String name : libraries) {
            try {
                var library = new Libssl(name);
                var context = new OpenSslContext(library, key);
                log.accept("uses " + library.version());
                return context;
            } catch (UnsatisfiedLinkError | IOException e) {
                log.accept("cannot use " + name + ": "
                        + String.valueOf(e.getMessage()).replace('\n', ' '));
            }
        }
        log.accept("uses the JDK");
        return new JdkContext(key);
    }

    TlsSession newSession(boolean isClient) throws IOException;

    /** Sessions that are open go on working. */
    @Override
    void close();
}
