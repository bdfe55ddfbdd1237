@NullMarked
package io.orrery.pmix.ext;

import org.jspecify.annotations.NullMarked;
