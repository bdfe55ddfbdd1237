/** A tester's wrapper around another wireup component. */
@NullMarked
package io.orrery.wireup.fault;

import org.jspecify.annotations.NullMarked;
