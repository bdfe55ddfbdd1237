/** Reads host lists and rankfiles, and works out which hosts there are and which a program may use. Not API. */
@Export(attribute = "x-internal:=true")
@Version("0.2.0")
@NullMarked
package io.orrery.placement.hosts;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
