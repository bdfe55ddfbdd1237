@NullMarked
package io.orrery.grpcomm.brks;

import org.jspecify.annotations.NullMarked;
