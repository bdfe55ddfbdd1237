@NullMarked
package io.orrery.node.streams;

import org.jspecify.annotations.NullMarked;
