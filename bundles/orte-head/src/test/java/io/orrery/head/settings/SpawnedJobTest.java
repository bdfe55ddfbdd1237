package io.orrery.head.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.api.Program;
import io.orrery.mca.Settings;
import io.orrery.placement.Request;
import io.orrery.placement.hosts.HostEntry;
import io.orrery.placement.hosts.HostPool;
import io.orrery.placement.policy.Policy;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Question;
import io.orrery.selector.variables.JobContext;
import io.orrery.selector.variables.Snapshot;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpawnedJobTest {
    private static final String MAP_BY = "rmaps_base_mapping_policy";

    private final List<String> warnings = new ArrayList<>();
    private final HostPool pool =
            HostPool.of(List.of(new HostEntry("a", "", 4, 0, "")), List.of(), Optional.empty(), "head", name -> false);

    private SpawnedJob spawn(Map<String, String> variables, List<Map<String, String>> info) {
        Settings settings =
                Snapshot.restore(variables, new JobContext(Map.of(), Path.of("/"), Optional.empty(), warnings::add));
        var parent = new JobSettings(
                settings,
                List.of(new Launch.Command(List.of("parent"), Map.of(), "")),
                new Request(List.of(), Policy.of(settings, Map.of(), false), Optional.empty()),
                0);
        return SpawnedJob.of(
                parent,
                new Question.Spawn(Collections.nCopies(info.size(), Program.of("child")), info, Map.of(), true));
    }

    private Policy policy(String parentsMapping, Map<String, String> info) {
        return spawn(Map.of(MAP_BY, parentsMapping), List.of(info))
                .settings()
                .request()
                .policy();
    }

    @Test
    void aParentsCountsAreNotInheritedButItsModifiersAre() {
        assertThat(policy("ppr:1:node:PE=2", Map.of()).mapping().describe()).isEqualTo("slot:PE=2");
        assertThat(policy("ppr:1:socket", Map.of()).mapping().describe()).isEqualTo("socket");
        assertThat(policy("slot:oversubscribe", Map.of("map_by", "node")).oversubscribe())
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "npernode, 2, ppr:2:node",
        "pernode, true, ppr:1:node",
        "ppr, 2:n, ppr:2:node",
        "map_by, PPR:3:package:inherit, ppr:3:socket"
    })
    void aKeyChoosesTheMapping(String key, String value, String mapping) {
        assertThat(policy("core", Map.of(key, value)).mapping().describe()).isEqualTo(mapping);
        assertThat(warnings).isEmpty();
    }

    @Test
    void whatIsNotObeyedIsNamed() {
        spawn(Map.of(), List.of(Map.of("arch", "sparc", "bind_to", "core"), Map.of("bind_to", "none")));
        assertThat(warnings)
                .hasSize(2)
                .anyMatch(text -> text.contains("arch"))
                .anyMatch(text -> text.contains("bind_to=none"));
        assertThatThrownBy(() -> policy("core", Map.of("rank_by", "chance"))).hasMessageContaining("rank_by='chance'");
    }

    @Test
    void onlyAddHostAndHydrasHostAddNodes() {
        assertThat(spawn(Map.of(), List.of(Map.of("host", "b"))).namesHosts()).isFalse();
        assertThat(spawn(Map.of(), List.of(Map.of("add-host", "b:2")))
                        .addTo(pool, pool)
                        .pool()
                        .hosts())
                .map(host -> host.name() + ":" + host.slots())
                .containsExactly("a:4", "b:2");
        assertThat(spawn(Map.of("odls_base_dialect", "hydra"), List.of(Map.of("host", "a:1,b")))
                        .addTo(pool, pool)
                        .pool()
                        .hosts())
                .map(host -> host.name() + ":" + host.slots())
                .containsExactly("a:4", "b:1");
    }
}
