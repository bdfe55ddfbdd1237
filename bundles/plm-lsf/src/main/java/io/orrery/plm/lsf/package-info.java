@NullMarked
package io.orrery.plm.lsf;

import org.jspecify.annotations.NullMarked;
