@NullMarked
package io.orrery.head.input;

import org.jspecify.annotations.NullMarked;
