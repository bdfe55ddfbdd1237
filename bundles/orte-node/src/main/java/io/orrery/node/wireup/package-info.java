@NullMarked
package io.orrery.node.wireup;

import org.jspecify.annotations.NullMarked;
