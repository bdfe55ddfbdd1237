/** How Orrery's own bundles read and write JSON. Not API: anything here may change in any release. */
@Export(attribute = "x-internal:=true")
@Version("0.2.0")
@NullMarked
package io.orrery.support.json;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
