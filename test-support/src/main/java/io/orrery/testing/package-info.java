/** What the unit tests of several bundles share. */
@NullMarked
package io.orrery.testing;

import org.jspecify.annotations.NullMarked;
