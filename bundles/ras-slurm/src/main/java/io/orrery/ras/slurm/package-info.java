@NullMarked
package io.orrery.ras.slurm;

import org.jspecify.annotations.NullMarked;
