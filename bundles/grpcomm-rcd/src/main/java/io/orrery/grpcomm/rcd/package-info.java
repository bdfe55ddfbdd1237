@NullMarked
package io.orrery.grpcomm.rcd;

import org.jspecify.annotations.NullMarked;
