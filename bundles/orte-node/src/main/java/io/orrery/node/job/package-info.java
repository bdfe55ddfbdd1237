@NullMarked
package io.orrery.node.job;

import org.jspecify.annotations.NullMarked;
