/**
 * The modular component architecture: frameworks, the components that provide them, and the variables that steer
 * both. A component implements its framework's interface and carries {@link io.orrery.mca.McaComponent}.
 */
@Export
@Version("1.1.0")
@NullMarked
package io.orrery.mca;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
