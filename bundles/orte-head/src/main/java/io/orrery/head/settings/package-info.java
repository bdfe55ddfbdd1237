@NullMarked
package io.orrery.head.settings;

import org.jspecify.annotations.NullMarked;
