@NullMarked
package io.orrery.plm.pbs;

import org.jspecify.annotations.NullMarked;
