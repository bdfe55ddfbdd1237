@NullMarked
package io.orrery.plm.slurm;

import org.jspecify.annotations.NullMarked;
