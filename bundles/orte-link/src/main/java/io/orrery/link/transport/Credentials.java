package io.orrery.link.transport;

import io.orrery.base.ProblemException;
import io.orrery.daemon.DebugLog;
import io.orrery.headline.Headline;
import io.orrery.link.tls.TlsContext;
import io.orrery.link.tls.TlsSession;
import io.orrery.link.tree.Membership;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A secret, and the TLS key that comes from it. Making them blocks. After that they are confined to one event loop.
 */
public final class Credentials implements AutoCloseable {
    public static final Variable<Boolean> ENCRYPT = Variable.of(
                    "oob_tcp_encrypt", ValueType.BOOL, true, "Encrypt the links between daemons, with TLS 1.3")
            .atLevel(2)
            .with(Variable.Flag.PER_DVM);

    public static final Variable<String> LIBRARIES = Variable.of(
                    "oob_tcp_libssl",
                    ValueType.STRING,
                    "libssl.so.3,libssl.so.1.1",
                    "Names or paths of OpenSSL's libssl, for links. A node that has none of them uses the JDK's slower TLS")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);

    private final String secret;
    private final @Nullable TlsContext tls;

    Credentials(String secret, @Nullable TlsContext tls) {
        this.secret = secret;
        this.tls = tls;
    }

    /** Returns those of a virtual machine. The head decides whether it encrypts, whatever a node's own files say. */
    public static Credentials of(Membership membership) {
        if (membership.ticket().getUnencrypted()) {
            return new Credentials(membership.secret(), null);
        }
        var debug = new DebugLog(membership.settings());
        return encrypted(membership.secret(), membership.settings().get(LIBRARIES), line -> {
            if (debug.tracesDaemons()) {
                debug.log("TLS " + line);
            }
        });
    }

    /** @param libraries a value of {@link #LIBRARIES} */
    public static Credentials encrypted(String secret, String libraries, Consumer<String> log) {
        var names = new ArrayList<String>();
        for (String name : libraries.split(",")) {
            if (!name.isBlank()) {
                names.add(name.strip());
            }
        }
        try {
            return new Credentials(secret, TlsContext.open(Handshake.tlsKey(secret), names, log));
        } catch (GeneralSecurityException e) {
            throw new ProblemException(
                    Headline.CANNOT_ENCRYPT.with(ThisProcess.hostName()),
                    "it has no OpenSSL that can, and its Java says: " + e.getMessage(),
                    "install OpenSSL 1.1.1 or 3, or a Java with jdk.crypto.ec; on a network that you trust, pass --mca "
                            + ENCRYPT.name() + " 0");
        }
    }

    /** @param acceptor the number of the daemon that listens */
    Handshake handshake(int acceptor, boolean dials) {
        return new Handshake(secret, acceptor, dials);
    }

    /** Returns null where links are not encrypted. */
    @Nullable
    TlsSession newSession(boolean dials) throws IOException {
        return tls == null ? null : tls.newSession(dials);
    }

    /** Links that are open go on working. */
    @Override
    public void close() {
        if (tls != null) {
            tls.close();
        }
    }
}
