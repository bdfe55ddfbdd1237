package io.orrery.support;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextFileTest {
    @TempDir
    Path directory;

    @Test
    void anyLineEndsAndPastedSpacesReadAlike() throws IOException {
        Path file = Files.writeString(directory.resolve("f"), "\uFEFFa\u00A0b\r\n\rc\nd");
        assertThat(TextFile.lines(file, "appfile")).containsExactly("a b", "", "c", "d");
    }

    @Test
    void aFileThatIsNotTextIsNamedWithTheReason() throws IOException {
        Path file = directory.resolve("f");
        assertThatThrownBy(() -> TextFile.lines(file, "appfile"))
                .hasMessageContainingAll("appfile " + file, "no such file");
        Files.writeString(file, "a", UTF_16);
        assertThatThrownBy(() -> TextFile.lines(file, "appfile")).hasMessageContaining("UTF-16");
        assertThatThrownBy(() -> TextFile.lines(Path.of("/dev/zero"), "appfile"))
                .hasMessageContaining("64 MiB");
    }
}
