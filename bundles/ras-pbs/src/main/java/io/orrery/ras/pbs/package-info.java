@NullMarked
package io.orrery.ras.pbs;

import org.jspecify.annotations.NullMarked;
