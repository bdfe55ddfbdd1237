@NullMarked
package io.orrery.launcher;

import org.jspecify.annotations.NullMarked;
