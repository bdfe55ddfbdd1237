/** {@code orrery info}. */
@NullMarked
package io.orrery.cli.info;

import org.jspecify.annotations.NullMarked;
