/** TLS 1.3 without I/O, from OpenSSL or from the JDK. The two understand each other. */
@NullMarked
package io.orrery.link.tls;

import org.jspecify.annotations.NullMarked;
