/** What the head and the nodes say to each other. Not API: anything here may change in any release. */
@Export(attribute = "x-internal:=true")
@Version("0.2.0")
@NullMarked
package io.orrery.protocol;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
