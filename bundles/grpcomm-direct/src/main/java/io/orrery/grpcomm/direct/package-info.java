@NullMarked
package io.orrery.grpcomm.direct;

import org.jspecify.annotations.NullMarked;
