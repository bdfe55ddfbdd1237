/** Decides which of a virtual machine's waiting jobs start. The policy that accepts with the highest priority wins. */
@Export
@Version("1.0.0")
@NullMarked
package io.orrery.queue;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
