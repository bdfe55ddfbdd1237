@NullMarked
package io.orrery.pmix.s1;

import org.jspecify.annotations.NullMarked;
