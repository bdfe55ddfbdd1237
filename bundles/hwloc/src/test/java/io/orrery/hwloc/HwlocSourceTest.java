package io.orrery.hwloc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.support.Programs;
import io.orrery.testing.Offers;
import io.orrery.testing.TestSettings;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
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

    private static String pci(String address, String type, String... osDevices) {
        return "<object type=\"PCIDev\" pci_busid=\"0000:%s:00.0\" pci_type=\"%s [0000:0000] 01\">%s</object>\n"
                .formatted(address, type, String.join("", osDevices));
    }

    private static String osDevice(String name, int type, String infos) {
        return "<object type=\"OSDev\" name=\"%s\" osdev_type=\"%d\">%s</object>".formatted(name, type, infos);
    }

    /** Returns a machine of two packages with one CPU each, and these devices in each. */
    private Topology withDevices(String first, String second) throws Exception {
        Path file = lstopo("-i", "pack:2 [numa] [numa] core:1 pu:1");
        String[] parts = Files.readString(file).split("(?=<object type=\"Core\")");
        return source.read(Files.writeString(file, parts[0] + first + parts[1] + second + parts[2]), settings);
    }

    private static List<String> describe(Topology machine, Device.Kind kind) {
        return machine.devices(kind).stream()
                .map(device -> device.name() + "@" + device.near())
                .toList();
    }

    @Test
    void gpusAreFoundWithoutPlugInsAndNumberedInPciOrder() throws Exception {
        Topology machine = withDevices(
                pci("00", "0300 [8086:a7a0]")
                        + pci("05", "0300 [1a03:2000]")
                        + pci("c1", "0380 [1002:7408]")
                        + pci("c5", "0200 [17db:0501]", osDevice("hsn0", 2, "")),
                pci("41", "1200 [1002:74a1]")
                        + pci("45", "0200 [8086:1537]", osDevice("ens2", 2, ""))
                        + pci("46", "0207 [15b3:101b]", osDevice("ib0", 2, ""), osDevice("mlx5_0", 3, "")));
        assertThat(describe(machine, Device.Kind.GPU)).containsExactly("0@1", "1@0");
        assertThat(machine.devices(Device.Kind.GPU)).allMatch(gpu -> gpu.maker() == Device.Maker.AMD);
        assertThat(describe(machine, Device.Kind.NETWORK_CARD)).containsExactly("mlx5_0@1", "hsn0@0");
        assertThat(machine.memoryNodes()).hasToString("{0=0, 1=0, 2=1, 3=1}");
    }

    @Test
    void aCardWithSeveralNamesCountsOnce() throws Exception {
        Topology machine = withDevices(
                pci(
                        "18",
                        "0302 [10de:1eb8]",
                        osDevice("cuda1", 5, ""),
                        osDevice("opencl0d1", 5, ""),
                        osDevice("nvml0", 1, "<info name=\"NVIDIAUUID\" value=\"GPU-8f6e\"/>")),
                "");
        assertThat(machine.devices(Device.Kind.GPU))
                .singleElement()
                .extracting(Device::identifiers)
                .isEqualTo(Map.of("pci", "0000:18:00.0", "uuid", "GPU-8f6e"));
    }

    @Test
    void intelsTilesAreKnownByThePlugInOrByTheModel() throws Exception {
        Topology machine = withDevices(
                pci("00", "0300 [8086:a7a0]") + pci("18", "0380 [8086:0bd6]") + pci("19", "0380 [8086:0bda]"),
                pci(
                        "42",
                        "0380 [8086:ffff]",
                        osDevice(
                                "ze2",
                                5,
                                osDevice("ze2.0", 5, "") + osDevice("ze2.1", 5, "") + osDevice("ze2.2", 5, ""))));
        assertThat(machine.devices(Device.Kind.GPU)).map(Device::tiles).containsExactly(2, 1, 3);
    }

    @Test
    void aFileInANewerFormatIsRefusedAsThat() throws Exception {
        Path file = lstopo("-i", "core:2 pu:1");
        Files.writeString(
                file, Files.readString(file).replace("<topology version=\"2.0\"", "<topology version=\"9.0\""));
        assertThatThrownBy(() -> source.read(file, settings)).hasMessageContaining("format 9.0, which is newer");
    }

    @Test
    void aMissingLibraryIsAReasonToDecline() {
        assertThat(Offers.reasonOf(
                        source.query(TestSettings.of(Map.of("topo_hwloc_library", "libnone.so.1"), Map.of()))))
                .contains("libnone.so.1", "install hwloc");
    }
}
