/** The only binding to libc. Nothing outside this bundle sees it. */
@NullMarked
package io.orrery.linux.libc;

import org.jspecify.annotations.NullMarked;
