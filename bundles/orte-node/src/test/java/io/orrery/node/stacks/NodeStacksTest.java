package io.orrery.node.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.protocol.RankStacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tools here are scripts that fail as real ones may. Their last argument is the pid. */
class NodeStacksTest {
    @TempDir
    Path directory;

    private Process rank;

    @BeforeEach
    void startRank() throws IOException {
        rank = new ProcessBuilder("sleep", "100").start();
    }

    @AfterEach
    void endRank() {
        rank.destroyForcibly();
    }

    private String tool(String name, String script) throws IOException {
        Path file = Files.writeString(directory.resolve(name), "#!/bin/sh\nfor pid; do :; done\n" + script);
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return file.toString();
    }

    private RankStacks.Stack take(int seconds, String... tools) {
        return new NodeStacks(List.of(tools), Map.of(), Duration.ofSeconds(seconds))
                .take(Map.of(0, (int) rank.pid()))
                .groups()
                .keySet()
                .iterator()
                .next();
    }

    @Test
    void aMissingToolAndARefusalSayWhatToDo() throws IOException {
        assertThat(take(60, "absent").failure()).isEqualTo("no absent is on PATH; install elfutils or gdb there");
        assertThat(take(60, tool("refused", "echo ptrace: Operation not permitted. >&2"))
                        .failure())
                .containsPattern("forbids|only root");
        assertThat(NodeStacks.forbidden("1")).contains("Yama", "kernel.yama.ptrace_scope=0", "PR_SET_PTRACER");
    }

    @Test
    void aToolThatDiesLeavesNoRankStoppedAndTheNextIsTried() throws IOException {
        String dying = tool(
                "dying", "kill -STOP $pid; until grep -q '^State:.T' /proc/$pid/status; do :; done; kill -KILL $$");
        String working = tool("working", "echo '#0  0x01 main - /app'");
        assertThat(take(60, dying, working).frames()).containsExactly("main");
        assertThat(new RankTarget((int) rank.pid()).isStopped()).isFalse();
    }

    @Test
    void aToolThatHangsIsGivenUp() throws IOException {
        assertThat(take(1, tool("hanging", "exec sleep 100")).failure()).contains("not taken in time");
    }

    @Test
    void bothToolsGiveTheSameNames() {
        List<String> wanted = List.of("main", "[libsolve.so]", "grid::swap<int>", "MPI_Recv");
        assertThat(FrameNames.ofTool("""
                TID 7:
                #0  0x00007f04da24ed50 - /lib/mca_btl_vader.so
                #1  0x00007f04db0e5135 PMPI_Recv - /lib/libmpi.so.40.30.4
                #2  0x0000562e17804213 grid::swap<int>(int, double*) - /home/a b/app
                #3  0x0000562e17804214 - /lib/libsolve.so
                #4  0x0000562e17804215 - /lib/libsolve.so
                #5  0x0000562e178042dc main - /home/a b/app
                #6  0x00007f04daea1305 __libc_start_main@@GLIBC_2.34 - /lib/libc.so.6
                #7  0x0000562e17804111 _start - /home/a b/app
                """)).isEqualTo(wanted);
        assertThat(FrameNames.ofTool("""
                #0  0x00007f04da24ed61 in ?? () from /lib/mca_btl_vader.so
                --stack--
                #0  0x00007f04da24ed61 in ?? () from /lib/mca_btl_vader.so
                #1  0x00007f04db0e5135 in PMPI_Recv () from /lib/libmpi.so.40
                #2  grid::swap<int> (n=..., to=...) at grid.h:9
                #3  0x00007f04db0e5135 in ?? () from /lib/libsolve.so
                #4  0x0000562e178042dc in main (count=..., words=...) at app.c:16
                [Inferior 1 (process 7) detached]
                """)).isEqualTo(wanted);
    }
}
