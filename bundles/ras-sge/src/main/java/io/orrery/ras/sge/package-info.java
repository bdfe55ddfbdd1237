@NullMarked
package io.orrery.ras.sge;

import org.jspecify.annotations.NullMarked;
