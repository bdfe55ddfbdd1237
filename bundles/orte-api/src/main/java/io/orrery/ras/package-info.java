/** Reads the nodes that a scheduler has granted. The component that accepts with the highest priority wins. */
@Export
@Version("1.1.0")
@NullMarked
package io.orrery.ras;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
