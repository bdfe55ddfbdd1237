package io.orrery.plm.pals;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.testing.Offers;
import io.orrery.testing.Scripts;
import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PalsLauncherTest {
    @TempDir
    Path root;

    private Path program(String name) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Scripts.write(root.resolve(name), "");
    }

    private Settings onPath(String... directories) {
        return TestSettings.of(Map.of(), Map.of("PATH", String.join(":", directories)), root);
    }

    @Test
    void noOtherMpiexecIsTakenForIt() throws IOException {
        program("pals/compat/mpiexec");
        program("home/pals/mpich/bin/mpiexec");
        program("usr/lib/libpals.so.0");
        Path openMpi = program("usr/bin/orterun");
        Files.createSymbolicLink(root.resolve("usr/bin/mpiexec"), openMpi);
        program("intel/lib/libpals.so.0");
        program("intel/bin/mpiexec");
        program("intel/bin/mpiexec.hydra");
        assertThat(Offers.reasonOf(
                        new PalsLauncher().query(onPath("pals/compat", "home/pals/mpich/bin", "usr/bin", "intel/bin"))))
                .contains("no mpiexec on PATH is that of PALS");
    }

    @ParameterizedTest
    @ValueSource(strings = {"opt/cray/pals/1.8", "opt/cray/pe/pals/1.2.12", "elsewhere"})
    void itIsFoundBehindTheOthersAndThroughALink(String prefix) throws IOException {
        program("hydra/mpiexec");
        program("elsewhere/lib/libpals.so.0");
        Path link = Files.createSymbolicLink(root.resolve("mpiexec"), program(prefix + "/bin/mpiexec"));
        assertThat(PalsMpiexec.onPath(onPath("hydra", root.toString()))).contains(link);
    }

    @Test
    void aVariableNamesOneThatIsNotRecognized() throws IOException {
        Settings settings = TestSettings.of(Map.of("plm_pals_mpiexec", "site/launch"), Map.of(), root);
        assertThat(Offers.reasonOf(new PalsLauncher().query(settings))).contains("'site/launch'");
        program("site/launch");
        assertThat(new PalsLauncher().query(settings)).isInstanceOf(Offer.Accept.class);
    }
}
