@NullMarked
package io.orrery.link.collectives;

import org.jspecify.annotations.NullMarked;
