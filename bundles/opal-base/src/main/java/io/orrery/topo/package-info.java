/** Hardware: sets of CPUs, the objects that they form, and what two processes share. */
@Export
@Version("1.1.0")
@NullMarked
package io.orrery.topo;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
