package io.orrery.selector.variables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
    private static final Variable<Integer> SIZE =
            Variable.of("demo_size", ValueType.INT, -1, "").withSynonym("demo_old_size", Variable.Flag.DEPRECATED);

    @TempDir
    Path home;

    private final Map<String, String> given = new HashMap<>();
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> warnings = new ArrayList<>();

    private Snapshot settings() {
        environment.put("HOME", home.toString());
        var names = new HashSet<>(SIZE.names());
        names.addAll(List.of("demo", "plm_base_verbose"));
        BaseVariables.ALL.forEach(variable -> names.addAll(variable.names()));
        return new Sources(given, new JobContext(environment, home, Optional.of(home), warnings::add)).complete(names);
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(home.resolve(name).getParent());
        Files.writeString(home.resolve(name), text);
    }

    @Test
    void eachSourceBeatsTheWeakerOnes() throws IOException {
        assertThat(settings().get(SIZE)).isEqualTo(-1);
        given.putAll(Map.of("mca_base_param_file_prefix", "am", "mca_base_envar_file_prefix", "tune"));
        write("am", "");
        write("tune", "");
        int value = 0;
        for (String file :
                List.of("etc/mca-params.conf", ".openmpi/mca-params.conf", ".orrery/mca-params.conf", "am", "tune")) {
            write(file, "demo_size = " + ++value);
            assertThat(settings().get(SIZE)).as(file).isEqualTo(value);
            assertThat(settings().origin(SIZE).label()).isEqualTo("file (" + home.resolve(file) + ":1)");
        }
        for (String variable : List.of("OMPI_MCA_demo_size", "ORRERY_MCA_demo_size")) {
            environment.put(variable, "" + ++value);
            assertThat(settings().get(SIZE)).as(variable).isEqualTo(value);
        }
        given.put("demo_size", "50");
        assertThat(settings().get(SIZE)).isEqualTo(50);
        assertThat(warnings).isEmpty();
        write("etc/mca-params-override.conf", "demo_size = 60");
        assertThat(settings().get(SIZE)).isEqualTo(60);
        assertThat(warnings.get(0)).contains("ignored demo_size from command line", "mca-params-override.conf:1");
    }

    @Test
    void aSynonymInAStrongerSourceWinsAndWarns() throws IOException {
        write(".orrery/mca-params.conf", "demo_size = 1");
        environment.put("ORRERY_MCA_demo_old_size", "2");
        assertThat(settings().get(SIZE)).isEqualTo(2);
        assertThat(warnings).singleElement().asString().contains("demo_old_size", "environment", "use demo_size");
        environment.put("ORRERY_MCA_demo_size", "3");
        assertThat(settings().get(SIZE)).isEqualTo(3);
    }

    @Test
    void theLeftmostFileWinsAndNoneReadsNone() throws IOException {
        write("a", "demo_size = 1");
        write("b", "demo_size = 2");
        write(".orrery/mca-params.conf", "demo_size = 3");
        for (var list : Map.of("missing:a,b", 1, "b:a", 2, "none", -1).entrySet()) {
            given.put("mca_base_param_files", list.getKey());
            assertThat(settings().get(SIZE)).isEqualTo(list.getValue());
        }
    }

    @Test
    void aFileSavedOnWindowsReadsAsACleanOne() throws IOException {
        write(".orrery/mca-params.conf", "\uFEFF# mine\r\n\r\n\tDemo_Size\t=\u00A02K \r\n");
        assertThat(settings().get(SIZE)).isEqualTo(2048);
    }

    @Test
    void mistakesStopOrreryOnlyInItsOwnSources() throws IOException {
        write(".openmpi/mca-params.conf", "oops\ndemo_size = 4");
        environment.put("OMPI_MCA_demo_size", "many");
        assertThat(settings().get(SIZE)).isEqualTo(4);
        assertThat(warnings).hasSize(2);
        environment.put("ORRERY_MCA_demo_size", "many");
        assertThatThrownBy(() -> settings().get(SIZE))
                .hasMessageContainingAll("demo_size", "'many'", "ORRERY_MCA_demo_size");
        write(".orrery/mca-params.conf", "\noops");
        assertThatThrownBy(this::settings).hasMessageContaining("mca-params.conf:2");
    }

    @Test
    void foreignNamesAndListsReachTheRanks() throws IOException {
        write("tune", "-x A=1 -x B -mca pml ob1");
        environment.putAll(Map.of("B", "2", "OMPI_MCA_btl", "tcp"));
        given.putAll(Map.of(
                "btl",
                "self",
                "demo_size",
                "1",
                "demo_szie",
                "1",
                "pml_base_verbose",
                "1",
                "mca_base_envar_file_prefix",
                "tune",
                "mca_base_env_list",
                "C=3;UNSET"));
        assertThat(settings().exports())
                .isEqualTo(Map.of(
                        "OMPI_MCA_btl",
                        "self",
                        "OMPI_MCA_pml",
                        "ob1",
                        "OMPI_MCA_demo_szie",
                        "1",
                        "OMPI_MCA_pml_base_verbose",
                        "1",
                        "A",
                        "1",
                        "B",
                        "2",
                        "C",
                        "3"));
        assertThat(warnings)
                .containsExactly(
                        "unknown variable demo_szie in command line; did you mean demo_size?",
                        "cannot export UNSET to the ranks: it is not set");
    }

    @Test
    void flagsLimitWhoMaySetAVariable() throws IOException {
        write(".orrery/mca-params.conf", "demo_size = 1");
        assertThat(settings().get(SIZE.with(Variable.Flag.ENVIRONMENT_ONLY))).isEqualTo(-1);
        given.put("demo_size", "2");
        assertThat(settings().get(SIZE.with(Variable.Flag.DEFAULT_ONLY))).isEqualTo(-1);
        assertThatThrownBy(() -> settings().with(SIZE, 3)).hasMessageContaining("read-only");
        Variable<Integer> settable = SIZE.inScope(Variable.Scope.ALL).with(Variable.Flag.SETTABLE);
        Settings before = settings();
        assertThat(List.of(before.with(settable, 3).get(SIZE), before.get(SIZE)))
                .containsExactly(3, 2);
    }

    @Test
    void aTildeIsTheHomeDirectory() {
        given.put("p", "~/a:~/b:c~/d");
        assertThat(settings().get(Variable.string("p", ""))).isEqualTo(home + "/a:" + home + "/b:c~/d");
    }

    @Test
    void aValueThatIsIgnoredLeavesWeakerFilesTheirSay() throws IOException {
        write(".openmpi/mca-params.conf", "demo_size = many");
        write("etc/mca-params.conf", "demo_old_size = 7");
        assertThat(settings().get(SIZE)).isEqualTo(7);
        assertThat(warnings).hasSize(2).first().asString().contains("'many'", ".openmpi/mca-params.conf:1");
    }

    @Test
    void valuesAreNeitherSplitNorInterpolatedOnceLayered() throws IOException {
        write(".orrery/mca-params.conf", "a = x, ${b} ,${sys:user.name}\nb.c = 1");
        given.put("b", " y,z ");
        assertThat(Stream.of("a", "b", "b.c").map(name -> settings().get(Variable.string(name, ""))))
                .containsExactly("x, ${b} ,${sys:user.name}", " y,z ", "1");
    }

    @Test
    void anotherProcessRestoresTheSameValues() throws IOException {
        write(".orrery/mca-params.conf", "demo_size = 1\nflag = YES");
        environment.put("OMPI_MCA_demo_old_size", "2");
        Settings restored =
                Snapshot.restore(settings().assignments(), settings().context());
        assertThat(restored.get(SIZE)).isEqualTo(2);
        assertThat(restored.get(Variable.flag("flag", ""))).isTrue();
    }

    @Test
    void aNameHasOneTypeAndOneOwner() {
        var registry = new Registry();
        registry.add("demo", "base", List.of(SIZE, SIZE));
        assertThat(registry.declared()).hasSize(1);
        assertThatThrownBy(() -> registry.add("demo", "base", List.of(Variable.flag("demo_size", ""))))
                .hasMessageContaining("already declared");
        assertThatThrownBy(() -> registry.add("demo", "size", List.of(SIZE))).hasMessageContaining("already declared");
    }
}
