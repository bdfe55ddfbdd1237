@NullMarked
package io.orrery.head.nodes;

import org.jspecify.annotations.NullMarked;
