/** The resident DVM: how its commands reach it, and how it starts. */
@NullMarked
package io.orrery.dvm;

import org.jspecify.annotations.NullMarked;
