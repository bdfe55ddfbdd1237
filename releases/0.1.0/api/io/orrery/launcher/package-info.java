@org.jspecify.annotations.NullMarked
package io.orrery.launcher;
