@NullMarked
package io.orrery.plm.alps;

import org.jspecify.annotations.NullMarked;
