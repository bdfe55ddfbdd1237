@NullMarked
package io.orrery.head.queue;

import org.jspecify.annotations.NullMarked;
