@NullMarked
package io.orrery.head.names;

import org.jspecify.annotations.NullMarked;
