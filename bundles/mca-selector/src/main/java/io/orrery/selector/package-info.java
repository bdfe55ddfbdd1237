/** The selector's service, which puts the packages below together. */
@NullMarked
package io.orrery.selector;

import org.jspecify.annotations.NullMarked;
