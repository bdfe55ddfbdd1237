package io.orrery.linux.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UsableMemoryTest {
    @TempDir
    Path root;

    private void write(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), text + "\n");
    }

    @Test
    void theLeastOfTheMachineAndAllEnclosingGroupsHolds() throws IOException {
        assertThat(UsableMemory.under(root)).isEqualTo(Long.MAX_VALUE);
        write("proc/meminfo", "MemTotal:       8 kB\nMemFree:  1 kB");
        write("proc/self/cgroup", "0::/job/step:0");
        write("sys/fs/cgroup/job/step:0/memory.max", "max");
        write("sys/fs/cgroup/other/memory.max", "1");
        assertThat(UsableMemory.under(root)).isEqualTo(8192);
        write("sys/fs/cgroup/job/memory.max", "5000");
        assertThat(UsableMemory.under(root)).isEqualTo(5000);
        write("sys/fs/cgroup/job/step:0/memory.max", "4000");
        assertThat(UsableMemory.under(root)).isEqualTo(4000);
    }

    @Test
    void aContainerOfVersion1SeesItsOwnGroupAtTheTop() throws IOException {
        write("proc/meminfo", "MemTotal: 8 kB");
        write("proc/self/cgroup", "5:cpu,cpuacct:/docker/1f\n4:memory:/docker/1f\n0::/");
        write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
        assertThat(UsableMemory.under(root)).isEqualTo(8192);
        write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096");
        assertThat(UsableMemory.under(root)).isEqualTo(4096);
    }

    @Test
    void thisMachineHasSome() {
        assertThat(UsableMemory.here()).isBetween(16L << 20, 1L << 50);
    }
}
