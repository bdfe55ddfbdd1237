/** Places a job on a cluster, as a pure function. Not API: anything here may change in any release. */
@Export(attribute = "x-internal:=true")
@Version("0.2.0")
@NullMarked
package io.orrery.placement;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
