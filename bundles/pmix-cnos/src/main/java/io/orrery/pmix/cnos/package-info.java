@NullMarked
package io.orrery.pmix.cnos;

import org.jspecify.annotations.NullMarked;
