@NullMarked
package io.orrery.wireup.pmix;

import org.jspecify.annotations.NullMarked;
