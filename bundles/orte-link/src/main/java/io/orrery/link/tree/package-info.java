@NullMarked
package io.orrery.link.tree;

import org.jspecify.annotations.NullMarked;
