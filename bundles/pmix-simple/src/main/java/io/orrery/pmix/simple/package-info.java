@NullMarked
package io.orrery.pmix.simple;

import org.jspecify.annotations.NullMarked;
