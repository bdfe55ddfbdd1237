@NullMarked
package io.orrery.wireup.pmi;

import org.jspecify.annotations.NullMarked;
