package io.orrery.hwloc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.support.Programs;
import io.orrery.testing.Offers;
import io.orrery.testing.TestSettings;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real libhwloc, with its own lstopo to make the files. */
class HwlocSourceTest {
    @TempDir
    Path directory;

    private final HwlocSource source = new HwlocSource();
    private final Settings settings = TestSettings.inEnvironment(Map.of());

    @BeforeEach
    void needsHwloc() {
        Offers.assumeAccepted(source.query(settings));
    }

    private Path lstopo(String... options) throws Exception {
        Offers.assumeAccepted(
                Programs.find("lstopo", System.getenv(), directory).isPresent()
                        ? new Offer.Accept(0)
                        : new Offer.Decline("lstopo is not on PATH"));
        Path file = directory.resolve("machine.xml");
        var command = new ArrayList<>(List.of("lstopo", file.toString()));
        command.addAll(List.of(options));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        return file;
    }

    @Test
    void eachLevelHasItsCpusByPhysicalNumber() throws Exception {
        Topology machine =
                source.read(lstopo("-i", "pack:2 [numa] l3:1 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)"), settings);
        assertThat(machine.objects(Level.SOCKET)).map(CpuSet::toString).containsExactly("0-1,4-5", "2-3,6-7");
        assertThat(machine.objects(Level.NUMA))
                .isEqualTo(machine.objects(Level.SOCKET))
                .isEqualTo(machine.objects(Level.L3CACHE));
        assertThat(machine.objects(Level.CORE)).map(CpuSet::toString).containsExactly("0,4", "1,5", "2,6", "3,7");
        assertThat(machine.objects(Level.L2CACHE)).isEmpty();
    }

    @Test
    void cpuSetsSpanSeveralWords() throws Exception {
        assertThat(source.read(lstopo("-i", "pack:2 core:100 pu:1"), settings).objects(Level.SOCKET))
                .map(CpuSet::toString)
                .containsExactly("0-99", "100-199");
    }

    @Test
    void thisMachineHasTheCpusThatTheFlatSourceFinds() throws IOException {
        Topology machine = source.discover(settings);
        assertThat(machine.allowed())
                .isEqualTo(new FlatSource().discover(settings).allowed());
        Path exported = Files.writeString(
                directory.resolve("this.xml"), source.describe(settings).orElseThrow());
        assertThat(source.read(exported, settings).allowing(machine.allowed()).allowedObjects(Level.CORE))
                .isEqualTo(machine.allowedObjects(Level.CORE));
    }

    @Test
    void aFileThatIsCutShortOrOfAnotherKindIsRefused() throws Exception {
        Path file = lstopo("-i", "core:2 pu:1");
        Files.write(file, Files.readAllLines(file).subList(0, 5));
        assertThatThrownBy(() -> source.read(file, settings)).hasMessageContainingAll("machine.xml", "line ");
        Files.writeString(file, "<html/>");
        assertThatThrownBy(() -> source.read(file, settings)).hasMessageContaining("not a topology");
    }

    @Test
    void aMissingLibraryIsAReasonToDecline() {
        assertThat(Offers.reasonOf(
                        source.query(TestSettings.of(Map.of("topo_hwloc_library", "libnone.so.1"), Map.of()))))
                .contains("libnone.so.1", "install hwloc");
    }
}
