/** The page that {@code orrery report} writes: a DVM's events, summed up as they pass, then drawn as HTML and SVG. */
@NullMarked
package io.orrery.dvm.report;

import org.jspecify.annotations.NullMarked;
