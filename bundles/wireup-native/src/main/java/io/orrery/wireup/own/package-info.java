@NullMarked
package io.orrery.wireup.own;

import org.jspecify.annotations.NullMarked;
