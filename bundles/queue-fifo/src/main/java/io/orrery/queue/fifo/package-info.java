@NullMarked
package io.orrery.queue.fifo;

import org.jspecify.annotations.NullMarked;
