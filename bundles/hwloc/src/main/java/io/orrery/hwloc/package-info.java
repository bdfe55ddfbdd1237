@NullMarked
package io.orrery.hwloc;

import org.jspecify.annotations.NullMarked;
