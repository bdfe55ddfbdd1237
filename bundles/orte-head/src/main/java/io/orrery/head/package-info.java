@NullMarked
package io.orrery.head;

import org.jspecify.annotations.NullMarked;
