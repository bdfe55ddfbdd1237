@NullMarked
package io.orrery.pmix.own;

import org.jspecify.annotations.NullMarked;
