/** Values that every part of Orrery shares: problems, and text that keeps its bytes. */
@Export
@Version("1.1.0")
@NullMarked
package io.orrery.base;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
