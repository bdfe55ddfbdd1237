@NullMarked
package io.orrery.head.events;

import org.jspecify.annotations.NullMarked;
