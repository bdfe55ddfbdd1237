@NullMarked
package io.orrery.node;

import org.jspecify.annotations.NullMarked;
