@NullMarked
package io.orrery.head.dvm;

import org.jspecify.annotations.NullMarked;
