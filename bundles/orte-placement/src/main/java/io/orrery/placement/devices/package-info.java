@NullMarked
package io.orrery.placement.devices;

import org.jspecify.annotations.NullMarked;
