@NullMarked
package io.orrery.plm.pals;

import org.jspecify.annotations.NullMarked;
