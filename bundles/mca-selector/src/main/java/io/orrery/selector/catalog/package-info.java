/** Which components are installed, and how their bundles are installed and started. */
@NullMarked
package io.orrery.selector.catalog;

import org.jspecify.annotations.NullMarked;
