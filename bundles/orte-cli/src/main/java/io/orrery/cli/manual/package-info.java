/** What is generated from the option tables and the declarations of variables. */
@NullMarked
package io.orrery.cli.manual;

import org.jspecify.annotations.NullMarked;
