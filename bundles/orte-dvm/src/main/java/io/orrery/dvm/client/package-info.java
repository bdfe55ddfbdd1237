/** The client for installations without a C compiler. */
@NullMarked
package io.orrery.dvm.client;

import org.jspecify.annotations.NullMarked;
