/**
 * The rank library. A Java process that any launcher started learns who it is, exchanges data with its peers, and asks
 * what hardware it shares with them.
 */
@Export
@Version("1.0.0")
@NullMarked
package io.orrery.rank;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
