/** Jobs as their owners know them: from their submission, through waiting, tasks and retries, to what is remembered of them. */
@NullMarked
package io.orrery.head.campaign;

import org.jspecify.annotations.NullMarked;
