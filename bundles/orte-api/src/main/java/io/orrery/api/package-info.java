/**
 * The embedding API. Get the {@link io.orrery.api.Orrery} service, describe a job with a {@link
 * io.orrery.api.JobSpec}, and run it. Everything here is safe from any thread.
 *
 * <p>Strings that are not UTF-8 keep their bytes through {@link io.orrery.base.RawText}.
 */
@Export
@Version("1.1.0")
@NullMarked
package io.orrery.api;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
