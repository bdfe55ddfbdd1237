@NullMarked
package io.orrery.plm.sge;

import org.jspecify.annotations.NullMarked;
