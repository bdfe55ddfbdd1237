@NullMarked
package io.orrery.head.output;

import org.jspecify.annotations.NullMarked;
