/** Sends a job's programs and files to its nodes, for those that share no file system with the head. */
@NullMarked
package io.orrery.head.preload;

import org.jspecify.annotations.NullMarked;
