package io.orrery.rank.impl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.Problem;
import io.orrery.pmi.Commits;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Scope;
import io.orrery.rank.Rank;
import io.orrery.testing.MemoryLauncher;
import io.orrery.testing.PlainSelector;
import io.orrery.topo.Locality;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Three ranks, of which the first two share a node. */
class RankServiceTest {
    private static final int SIZE = 3;

    private final MemoryLauncher launcher = new MemoryLauncher(SIZE);
    private final MemoryLauncher other = new MemoryLauncher(SIZE);
    private final List<PlainSelector> selectors = new ArrayList<>();
    private final List<Rank> ranks = new ArrayList<>();

    @BeforeEach
    void join() {
        for (int rank = 0; rank < SIZE; rank++) {
            var selector = new PlainSelector()
                    .with("first", launcher.component(rank, Connection.Ability.DATA))
                    .with("second", other.component(rank, Connection.Ability.DATA));
            selectors.add(selector);
            ranks.add(new RankService(selector).join(Map.of(), Map.of(), warning -> {}));
        }
    }

    @AfterEach
    void leave() {
        ranks.forEach(Rank::close);
        assertThat(selectors).flatMap(PlainSelector::leased).isEmpty();
    }

    private void fence() {
        ranks.stream().map(Rank::fenceAsync).toList().forEach(CompletableFuture::join);
    }

    private void put(Scope scope, String value) {
        ranks.get(0).put(scope, "key", value.getBytes(UTF_8));
    }

    /** Returns what each rank gets from rank 0. */
    private List<String> seen() {
        return ranks.stream()
                .map(rank -> rank.get(0, "key")
                        .map(bytes -> new String(bytes, UTF_8))
                        .orElse("-"))
                .toList();
    }

    private List<CompletableFuture<Void>> reselect(String... choices) {
        return ranks.stream()
                .map(rank -> CompletableFuture.runAsync(
                        () -> rank.reselect(Map.of("pmix", choices[rank.rank()])), task -> new Thread(task).start()))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"INTERNAL,v--", "LOCAL,vv-", "REMOTE,v-v", "GLOBAL,vvv"})
    void theScopeSaysWhoGetsAValue(Scope scope, String seen) {
        put(scope, "v");
        fence();
        assertThat(String.join("", seen())).isEqualTo(seen);
    }

    @Test
    void aPutShowsAfterTheNextFenceAndIsFetchedOnce() {
        assertThatThrownBy(this::seen).hasMessageContaining("no fence");
        put(Scope.GLOBAL, "old");
        fence();
        put(Scope.GLOBAL, "new");
        assertThat(seen()).isEqualTo(seen()).containsExactly("new", "old", "old");
        assertThat(launcher.calls()).containsOnlyOnce("1 fetch");
        fence();
        assertThat(seen()).containsOnly("new");
    }

    @Test
    void theLastPutWinsWhateverItsScope() {
        put(Scope.GLOBAL, "1");
        put(Scope.LOCAL, "2");
        put(Scope.GLOBAL, "3");
        fence();
        assertThat(seen()).containsOnly("3");
    }

    @Test
    void onlyValuesThatWillBeSentCountTowardsTheLimit() {
        byte[] large = new byte[Commits.MAX_BYTES / 8];
        Rank rank = ranks.get(0);
        for (int i = 0; i < 9; i++) {
            rank.put(Scope.GLOBAL, "same", large);
        }
        for (int i = 0; i < 6; i++) {
            rank.put(Scope.GLOBAL, "key" + i, large);
        }
        assertThatThrownBy(() -> rank.put(Scope.GLOBAL, "last", large)).hasMessageContainingAll("'last'", "MiB");
    }

    @Test
    void whatTheConnectionCannotDoIsRefused() {
        Rank rank = ranks.get(0);
        assertThatThrownBy(() -> rank.fence(Set.of(0, 1))).hasMessageContainingAll("some ranks only", "first");
        assertThatThrownBy(() -> rank.lookup("service")).hasMessageContaining("look up names");
        assertThatThrownBy(() -> rank.fence(Set.of(1, 2))).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> rank.get(SIZE, "key")).isInstanceOf(IndexOutOfBoundsException.class);
        rank.close();
        assertThatThrownBy(rank::fence).hasMessageContaining("closed");
        assertThat(launcher.calls()).containsExactly("0 close");
    }

    @Test
    void localityFollowsTheNodes() {
        fence();
        assertThat(Stream.of(0, 1, 2).map(ranks.get(1)::locality))
                .containsExactly(Locality.SAME_NODE, Locality.ALL_LOCAL, Locality.NON_LOCAL);
        assertThat(ranks.get(1).attribute("pmix.lpeers")).contains("0,1");
    }

    @Test
    void dataSurvivesAChangeOfComponent() {
        put(Scope.LOCAL, "v");
        reselect("second", "second", "second").forEach(CompletableFuture::join);
        assertThat(ranks).extracting(Rank::component).containsOnly("second");
        assertThat(seen()).containsExactly("v", "v", "-");
        assertThat(launcher.calls()).contains("0 close", "1 close", "2 close");
    }

    @Test
    void ranksThatDisagreeAllStay() {
        for (CompletableFuture<Void> outcome : reselect("second", "first", "second")) {
            assertThatThrownBy(outcome::join).hasMessageContainingAll("do not agree", "rank 0,2: second");
        }
        assertThat(ranks).extracting(Rank::component).containsOnly("first");
    }

    @Test
    void theConnectionLastsUntilTheLastHandleCloses() {
        var alone = new MemoryLauncher(1);
        var service = new RankService(new PlainSelector().with("only", alone.component(0)));
        Rank first = service.join(Map.of(), Map.of(), warning -> {});
        try (Rank second = service.join(Map.of(), Map.of(), warning -> {})) {
            first.close();
            first.close();
            second.fence();
        }
        assertThat(alone.calls()).containsExactly("0 fence", "0 close");
    }

    @Test
    void aFenceFailsWhenTheHostStopsTheComponent() {
        Rank rank = ranks.remove(0);
        CompletableFuture<Void> waiting = rank.fenceAsync();
        selectors.get(0).revokeAll(new Problem("it went away", "", ""));
        assertThatThrownBy(waiting::join).hasMessageContaining("it went away");
        assertThatThrownBy(rank::close).hasMessageContaining("it went away");
    }
}
