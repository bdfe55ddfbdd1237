/** Installs and removes components while jobs run. */
@NullMarked
package io.orrery.selector.swap;

import org.jspecify.annotations.NullMarked;
