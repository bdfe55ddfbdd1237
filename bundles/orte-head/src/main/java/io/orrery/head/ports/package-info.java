@NullMarked
package io.orrery.head.ports;

import org.jspecify.annotations.NullMarked;
