/** A tester's wrapper around another pmix component. */
@NullMarked
package io.orrery.pmix.fault;

import org.jspecify.annotations.NullMarked;
