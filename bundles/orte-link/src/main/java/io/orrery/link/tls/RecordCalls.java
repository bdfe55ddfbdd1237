package io.orrery.link.tls;

import com.sun.jna.Native;

/** The functions of OpenSSL that each record takes. JNA's usual way of calling would cost as much as the cipher. */
interface RecordCalls {
    int SSL_read(long ssl, long buffer, int count);

    int SSL_write(long ssl, long buffer, int count);

    int SSL_get_error(long ssl, int result);

    int BIO_nread(long bio, long addressOut, int count);

    int BIO_nwrite(long bio, long addressOut, int count);

    long BIO_ctrl_pending(long bio);

    /** JNA's direct mapping. It binds a class to one library for good, so this takes the system's. */
    final class Mapped implements RecordCalls {
        static final String LIBRARY = map();

        private static String map() {
            for (String name : TlsContext.USUAL_LIBRARIES) {
                try {
                    Native.register(Mapped.class, Libssl.load(name));
                    return name;
                } catch (UnsatisfiedLinkError e) {
                    // The next may be there.
                }
            }
            return "";
        }

        @Override
        public native int SSL_read(long ssl, long buffer, int count);

        @Override
        public native int SSL_write(long ssl, long buffer, int count);

        @Override
        public native int SSL_get_error(long ssl, int result);

        @Override
        public native int BIO_nread(long bio, long addressOut, int count);

        @Override
        public native int BIO_nwrite(long bio, long addressOut, int count);

        @Override
        public native long BIO_ctrl_pending(long bio);
    }
}
