@NullMarked
package io.orrery.node.session;

import org.jspecify.annotations.NullMarked;
