/** Serves a wire-up protocol to the ranks of a node. Every component that accepts is offered to every rank. */
@Export
@Version("1.1.0")
@NullMarked
package io.orrery.wireup;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
