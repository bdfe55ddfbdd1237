@NullMarked
package io.orrery.head.run;

import org.jspecify.annotations.NullMarked;
