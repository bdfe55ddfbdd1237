package io.orrery.head.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.protocol.RankStacks;
import io.orrery.support.Ranges;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class StackTreeTest {
    private final RankStacks stacks = new RankStacks();

    private void add(String ranks, String... frames) {
        stacks.add(RankStacks.Stack.of(List.of(frames)), Ranges.parse(ranks, Integer.MAX_VALUE));
    }

    private String text() {
        return StackTree.of(stacks, rank -> "n" + rank / 4).text();
    }

    @Test
    void theOddOnesComeFirst() {
        add("0-6,9-4095", "main", "step", "MPI_Barrier");
        add("7", "main", "step", "wait_for_halo", "MPI_Recv");
        add("8", "main", "step");
        stacks.add(RankStacks.Stack.EXITED, 4096);
        assertThat(text()).isEqualTo("""
                rank 4096 on n1024: exited
                ranks 0-4095 in main > step
                  rank 7 in wait_for_halo > MPI_Recv
                  rank 8 in that function itself
                  ranks 0-6,9-4095 in MPI_Barrier""");
    }

    @Test
    void whatDoesNotFitLeavesTheCommonestInSight() {
        for (int rank = 0; rank < 100; rank++) {
            add("" + rank, "main", "f" + rank);
        }
        add("100-999", "main", "MPI_Barrier");
        assertThat(text().lines())
                .hasSize(20)
                .endsWith("  ranks 17-99 in 83 other functions", "  ranks 100-999 in MPI_Barrier");
    }

    @Test
    void anyStacksFitAScreen() {
        var random = new Random(1);
        for (int rank = 0; rank < 5000; rank++) {
            int choices = 1 + rank / 500;
            add(
                    "" + rank,
                    random.ints(1 + random.nextInt(40), 0, choices)
                            .mapToObj(i -> "function_" + i)
                            .toArray(String[]::new));
            stacks.add(RankStacks.Stack.missing("reason " + rank % 9), 5000 + rank);
            if (rank % 250 == 0) {
                assertThat(text().lines()).hasSizeLessThanOrEqualTo(24).allMatch(line -> line.length() < 250);
            }
        }
    }
}
