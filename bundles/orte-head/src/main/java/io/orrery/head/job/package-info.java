@NullMarked
package io.orrery.head.job;

import org.jspecify.annotations.NullMarked;
