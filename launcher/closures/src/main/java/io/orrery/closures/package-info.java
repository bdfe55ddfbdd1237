/**
 * Turns lambdas into ordinary classes. The JVM links each lambda in the interpreter when it is first reached, even from a
 * class archive, and that would take a fifth of a cold start. A class is quicker to load, and another thread can do it.
 */
@NullMarked
package io.orrery.closures;

import org.jspecify.annotations.NullMarked;
