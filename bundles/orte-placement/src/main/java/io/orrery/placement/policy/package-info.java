/** The values of --map-by, --rank-by and --bind-to, and the variables behind them. Not API. */
@Export(attribute = "x-internal:=true")
@Version("0.2.0")
@NullMarked
package io.orrery.placement.policy;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
