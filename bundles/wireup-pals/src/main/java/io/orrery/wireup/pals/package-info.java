@NullMarked
package io.orrery.wireup.pals;

import org.jspecify.annotations.NullMarked;
