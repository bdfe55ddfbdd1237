@NullMarked
package io.orrery.pmix.cray;

import org.jspecify.annotations.NullMarked;
