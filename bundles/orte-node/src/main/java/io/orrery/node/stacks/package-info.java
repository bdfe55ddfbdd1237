/** Takes the stacks of the ranks on this node. All of it blocks, so it runs off the event loop. */
@NullMarked
package io.orrery.node.stacks;

import org.jspecify.annotations.NullMarked;
