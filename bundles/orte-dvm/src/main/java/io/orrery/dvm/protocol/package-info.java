/** What a client and the DVM say to each other, and where. */
@NullMarked
package io.orrery.dvm.protocol;

import org.jspecify.annotations.NullMarked;
