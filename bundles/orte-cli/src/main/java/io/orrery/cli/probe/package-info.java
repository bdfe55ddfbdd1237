/** {@code orrery probe}. */
@NullMarked
package io.orrery.cli.probe;

import org.jspecify.annotations.NullMarked;
