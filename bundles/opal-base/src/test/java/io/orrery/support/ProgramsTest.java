package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramsTest {
    @Test
    void theFirstExecutableFileOnThePathIsFound(@TempDir Path directory) throws IOException {
        Files.createDirectories(directory.resolve("a/tool"));
        Files.createFile(Files.createDirectory(directory.resolve("b")).resolve("tool"));
        Path tool = Files.createFile(directory.resolve("tool"));
        assertThat(tool.toFile().setExecutable(true)).isTrue();

        assertThat(Programs.find("tool", Map.of("PATH", "a:b"), directory)).isEmpty();
        // An empty entry is the working directory.
        assertThat(Programs.find("tool", Map.of("PATH", "a:b:"), directory)).contains(tool);
        assertThat(Programs.find(tool.toString(), Map.of("PATH", "a"), directory))
                .contains(tool);
    }
}
