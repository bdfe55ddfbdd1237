package io.orrery.link.tls;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.NamedParameterSpec;
import java.util.Arrays;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;

/** TLS by the JDK, for a node without OpenSSL. Java 17 to 21 need the module jdk.crypto.ec for it. */
final class JdkContext implements TlsContext {
    /** The JDK's AES-GCM is fast only with the C2 compiler, which Orrery turns off. */
    static final String CIPHER_SUITE = "TLS_CHACHA20_POLY1305_SHA256";

    private static final String PROTOCOL = "TLSv1.3";
    private static final String ALGORITHM = "Ed25519";

    private final SSLContext context;

    JdkContext(byte[] key) throws GeneralSecurityException {
        KeyPair pair = pairOf(key);
        byte[] encoded = pair.getPublic().getEncoded();
        byte[] body = SharedCertificate.body(
                Arrays.copyOfRange(encoded, encoded.length - SharedCertificate.KEY_BYTES, encoded.length));
        Signature signer = Signature.getInstance(ALGORITHM);
        signer.initSign(pair.getPrivate());
        signer.update(body);
        var certificate = (X509Certificate) CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(SharedCertificate.of(body, signer.sign())));
        context = SSLContext.getInstance(PROTOCOL);
        context.init(
                new KeyManager[] {new OneKey(pair.getPrivate(), certificate)},
                new TrustManager[] {new OnePeer(certificate)},
                null);
    }

    /** Only the generator gives the public half. By RFC 8032, the private half is the 32 random bytes that it draws. */
    private static KeyPair pairOf(byte[] key) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(ALGORITHM);
        generator.initialize(NamedParameterSpec.ED25519, new SecureRandom() {
            private static final long serialVersionUID = 1;

            @Override
            public void nextBytes(byte[] bytes) {
                System.arraycopy(key, 0, bytes, 0, key.length);
            }
        });
        return generator.generateKeyPair();
    }

    @Override
    public TlsSession newSession(boolean isClient) throws IOException {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(isClient);
        engine.setNeedClientAuth(true);
        engine.setEnabledProtocols(new String[] {PROTOCOL});
        engine.setEnabledCipherSuites(new String[] {CIPHER_SUITE});
        return new JdkSession(engine);
    }

    @Override
    public void close() {}

    /** Trusts one certificate, and no authority. */
    private record OnePeer(X509Certificate certificate) implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
            if (chain.length == 0 || !certificate.equals(chain[0])) {
                throw new CertificateException("it has another key");
            }
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
            checkClientTrusted(chain, type);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[] {certificate};
        }
    }

    /** Offers one key whatever is asked for. The JDK passes over a key of the wrong type. */
    private static final class OneKey extends X509ExtendedKeyManager {
        private static final String ALIAS = "orrery";

        private final PrivateKey key;
        private final X509Certificate certificate;

        OneKey(PrivateKey key, X509Certificate certificate) {
            this.key = key;
            this.certificate = certificate;
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return key;
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return new X509Certificate[] {certificate};
        }

        @Override
        public String chooseEngineClientAlias(String[] types, Principal[] issuers, SSLEngine engine) {
            return ALIAS;
        }

        @Override
        public String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) {
            return ALIAS;
        }

        @Override
        public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
            return ALIAS;
        }

        @Override
        public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
            return ALIAS;
        }

        @Override
        public String[] getClientAliases(String type, Principal[] issuers) {
            return new String[] {ALIAS};
        }

        @Override
        public String[] getServerAliases(String type, Principal[] issuers) {
            return new String[] {ALIAS};
        }
    }
}
