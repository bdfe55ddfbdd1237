/** The contract suite. */
@NullMarked
package io.orrery.testkit;

import org.jspecify.annotations.NullMarked;
