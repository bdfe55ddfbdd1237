@NullMarked
package io.orrery.plm.rsh;

import org.jspecify.annotations.NullMarked;
