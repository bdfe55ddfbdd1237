/** Starts daemons on nodes. The launcher that accepts with the highest priority wins. */
@Export
@Version("1.1.0")
@NullMarked
package io.orrery.plm;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
