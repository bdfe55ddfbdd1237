package io.orrery.link.tls;

import java.io.IOException;

/** TLS by OpenSSL, whose ciphers use the processor's instructions for them. */
final class OpenSslContext implements TlsContext {
    /** RFC 8446 allows AES-GCM 2^24.5 records under one key, and OpenSSL does not count them. */
    private static final long RECORDS_PER_KEY = 1 << 23;

    private static final int NID_ED25519 = 1087;
    private static final long TLS_1_3 = 0x304;
    private static final int DEMAND_PEER_CERTIFICATE = 3;

    // The commands of SSL_CTX_ctrl, which C reaches through macros.
    private static final int SET_GROUPS_LIST = 92;
    private static final int SET_SIGALGS_LIST = 98;
    private static final int SET_CLIENT_SIGALGS_LIST = 102;
    private static final int SET_VERIFY_CERT_STORE = 106;
    private static final int SET_MIN_PROTO_VERSION = 123;
    private static final int SET_MAX_PROTO_VERSION = 124;

    private final Libssl library;
    private final long recordsPerKey;
    private final OpenSslSession.Buffers buffers = new OpenSslSession.Buffers();
    private long context;

    OpenSslContext(Libssl library, byte[] key) throws IOException {
        this(library, key, RECORDS_PER_KEY);
    }

    OpenSslContext(Libssl library, byte[] key, long recordsPerKey) throws IOException {
        this.library = library;
        this.recordsPerKey = recordsPerKey;
        context = library.create("SSL_CTX_new", library.create("TLS_method"));
        try {
            chooseAlgorithms();
            showCertificate(key);
            demandCertificate();
        } catch (IOException | UnsatisfiedLinkError e) {
            close();
            throw e;
        }
    }

    /** Each is named, so that nodes agree whatever their openssl.cnf prefers. */
    private void chooseAlgorithms() throws IOException {
        library.require("SSL_CTX_ctrl", context, SET_MIN_PROTO_VERSION, TLS_1_3, 0L);
        library.require("SSL_CTX_ctrl", context, SET_MAX_PROTO_VERSION, TLS_1_3, 0L);
        library.require("SSL_CTX_ctrl", context, SET_GROUPS_LIST, 0L, "X25519");
        library.require("SSL_CTX_ctrl", context, SET_SIGALGS_LIST, 0L, "ed25519");
        library.require("SSL_CTX_ctrl", context, SET_CLIENT_SIGALGS_LIST, 0L, "ed25519");
        library.require("SSL_CTX_set_ciphersuites", context, "TLS_AES_128_GCM_SHA256:" + JdkContext.CIPHER_SUITE);
        library.require("SSL_CTX_set_num_tickets", context, 0L);
    }

    private void showCertificate(byte[] key) throws IOException {
        long pair = library.create("EVP_PKEY_new_raw_private_key", NID_ED25519, 0L, key, (long) key.length);
        try {
            byte[] publicKey = new byte[SharedCertificate.KEY_BYTES];
            library.require("EVP_PKEY_get_raw_public_key", pair, publicKey, new long[] {publicKey.length});
            byte[] body = SharedCertificate.body(publicKey);
            byte[] certificate = SharedCertificate.of(body, sign(pair, body));
            library.require("SSL_CTX_use_certificate_ASN1", context, certificate.length, certificate);
            library.require("SSL_CTX_use_PrivateKey", context, pair);
        } finally {
            library.call("EVP_PKEY_free", pair);
        }
    }

    private byte[] sign(long pair, byte[] body) throws IOException {
        long signer = library.create("EVP_MD_CTX_new");
        try {
            byte[] signature = new byte[SharedCertificate.SIGNATURE_BYTES];
            library.require("EVP_DigestSignInit", signer, 0L, 0L, 0L, pair);
            library.require(
                    "EVP_DigestSign", signer, signature, new long[] {signature.length}, body, (long) body.length);
            return signature;
        } finally {
            library.call("EVP_MD_CTX_free", signer);
        }
    }

    /** A store of its own, so that no authority of the system's is trusted. */
    private void demandCertificate() throws IOException {
        long store = library.create("X509_STORE_new");
        library.require("SSL_CTX_ctrl", context, SET_VERIFY_CERT_STORE, 0L, store);
        library.require("X509_STORE_add_cert", store, library.create("SSL_CTX_get0_certificate", context));
        library.call("SSL_CTX_set_verify", context, DEMAND_PEER_CERTIFICATE, 0L);
    }

    @Override
    public TlsSession newSession(boolean isClient) throws IOException {
        if (context == 0) {
            throw new IOException("the daemon is ending");
        }
        return new OpenSslSession(library, buffers, context, isClient, recordsPerKey);
    }

    @Override
    public void close() {
        // OpenSSL counts the sessions' references, and takes null for nothing.
        library.call("SSL_CTX_free", context);
        context = 0;
    }
}
