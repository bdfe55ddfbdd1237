/** Collectives between daemons. Each call goes to the first component, by priority, that accepts it. */
@Export
@Version("1.1.0")
@NullMarked
package io.orrery.grpcomm;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
