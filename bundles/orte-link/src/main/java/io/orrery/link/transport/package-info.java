@NullMarked
package io.orrery.link.transport;

import org.jspecify.annotations.NullMarked;
