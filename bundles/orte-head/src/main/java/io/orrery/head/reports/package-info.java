@NullMarked
package io.orrery.head.reports;

import org.jspecify.annotations.NullMarked;
