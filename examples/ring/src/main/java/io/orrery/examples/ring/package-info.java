@NullMarked
package io.orrery.examples.ring;

import org.jspecify.annotations.NullMarked;
