package io.orrery.cli.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.ProblemException;
import io.orrery.cli.Terminal;
import io.orrery.cli.options.EarlyAnswer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class OutcomesTest {
    private final Terminal terminal = new Terminal();

    private int report(RuntimeException ending) {
        return Outcomes.report(ending, terminal.type(Path.of("/")));
    }

    @Test
    void helpGoesToStandardOutputAndARefusalToStandardError() {
        assertThat(report(new EarlyAnswer("Usage"))).isZero();
        assertThat(report(new ProblemException("no", "because", "yes"))).isEqualTo(1);

        assertThat(terminal.out).hasToString("Usage");
        assertThat(terminal.errors).containsExactly("orrery: error: no\n  cause: because\n  try:   yes\n");
    }

    @Test
    void aReaderThatHasLeftIsNoErrorButAFullDiskIs() {
        assertThat(report(new UncheckedIOException(new ClosedChannelException())))
                .isEqualTo(141);
        assertThat(terminal.errors).isEmpty();

        assertThat(report(new UncheckedIOException(new IOException("no space left"))))
                .isEqualTo(1);
        assertThat(terminal.errors).singleElement().asString().contains("no space left");
    }

    @Test
    void aBugIsNotHidden() {
        var bug = new IllegalStateException();

        assertThatThrownBy(() -> report(bug)).isSameAs(bug);
    }
}
