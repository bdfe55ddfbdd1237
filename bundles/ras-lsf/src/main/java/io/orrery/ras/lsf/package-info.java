@NullMarked
package io.orrery.ras.lsf;

import org.jspecify.annotations.NullMarked;
