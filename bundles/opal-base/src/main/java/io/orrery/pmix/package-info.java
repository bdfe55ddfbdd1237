/** How a rank reaches whoever launched it. The component that accepts with the highest priority wins. */
@Export
@Version("1.0.0")
@NullMarked
package io.orrery.pmix;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
