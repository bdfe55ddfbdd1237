@NullMarked
package io.orrery.node.daemon;

import org.jspecify.annotations.NullMarked;
