/** A small workflow manager, which uses Orrery as a service. */
@NullMarked
package io.orrery.examples.workflow;

import org.jspecify.annotations.NullMarked;
