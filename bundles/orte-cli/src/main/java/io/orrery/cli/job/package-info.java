/** A job's command line, in each launcher's dialect, and the job in the foreground. */
@NullMarked
package io.orrery.cli.job;

import org.jspecify.annotations.NullMarked;
