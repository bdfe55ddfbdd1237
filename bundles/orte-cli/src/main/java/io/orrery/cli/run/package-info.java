/** {@code orrery run}, and its other names such as {@code mpirun}. Not API: exported only for a run-time that is kept warm. */
@Export(attribute = "x-internal:=true")
@Version("0.2.0")
@NullMarked
package io.orrery.cli.run;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
