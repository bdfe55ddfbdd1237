@NullMarked
package io.orrery.link.mesh;

import org.jspecify.annotations.NullMarked;
