@NullMarked
package io.orrery.cli.doctor;

import org.jspecify.annotations.NullMarked;
