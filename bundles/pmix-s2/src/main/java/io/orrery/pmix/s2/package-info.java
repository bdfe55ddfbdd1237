@NullMarked
package io.orrery.pmix.s2;

import org.jspecify.annotations.NullMarked;
