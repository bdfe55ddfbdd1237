@NullMarked
package io.orrery.node.process;

import org.jspecify.annotations.NullMarked;
