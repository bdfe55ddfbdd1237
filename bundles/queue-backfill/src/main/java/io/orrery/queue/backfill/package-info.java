@NullMarked
package io.orrery.queue.backfill;

import org.jspecify.annotations.NullMarked;
