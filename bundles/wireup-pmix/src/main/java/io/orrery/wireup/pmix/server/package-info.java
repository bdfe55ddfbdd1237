/** The process that hosts libpmix's server. It runs with this package and JNA alone on its class path. */
@NullMarked
package io.orrery.wireup.pmix.server;

import org.jspecify.annotations.NullMarked;
