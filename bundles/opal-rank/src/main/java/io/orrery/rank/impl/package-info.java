@NullMarked
package io.orrery.rank.impl;

import org.jspecify.annotations.NullMarked;
