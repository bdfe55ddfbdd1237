/** {@code orrery plan}. */
@NullMarked
package io.orrery.cli.plan;

import org.jspecify.annotations.NullMarked;
