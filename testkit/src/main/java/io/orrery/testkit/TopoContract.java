package io.orrery.testkit;

import io.orrery.base.ProblemException;
import io.orrery.mca.Settings;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import io.orrery.topo.TopologySource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What every topo component must do, on the machine that it is for. */
final class TopoContract {
    private TopoContract() {}

    static void check(TopologySource component, Settings settings, Verdicts verdicts) {
        verdicts.check(
                "it allows the CPUs of the affinity mask",
                () -> Verdicts.requireEqual(
                        affinity(), component.discover(settings).allowed()));
        verdicts.check(
                "it finds the same machine each time",
                () -> Verdicts.require(
                        component.discover(settings).equals(component.discover(settings)), "two answers differ"));
        verdicts.check("a hardware thread is one CPU, and cores and sockets share none", () -> {
            Topology machine = component.discover(settings);
            for (CpuSet thread : machine.objects(Level.HWTHREAD)) {
                Verdicts.require(thread.size() == 1, "one thread has the CPUs " + thread);
            }
            for (Level level : List.of(Level.HWTHREAD, Level.CORE, Level.SOCKET)) {
                CpuSet seen = CpuSet.EMPTY;
                for (CpuSet object : machine.objects(level)) {
                    Verdicts.require(
                            !seen.intersects(object),
                            "two of " + level.keyword() + " have the CPUs " + seen.intersection(object));
                    seen = seen.union(object);
                }
            }
        });
        verdicts.check(
                "every object's CPUs exist, and no core lies across two objects",
                () -> requireNesting(component.discover(settings)));
        verdicts.check(
                "looking for devices changes no CPU",
                () -> requireSameCpus(component.discover(settings), component.discoverWithDevices(settings)));
        verdicts.check("it reads back its own XML, if it writes any", () -> {
            Optional<String> xml = component.describe(settings);
            if (xml.isPresent()) {
                requireSameCpus(component.discover(settings), read(component, xml.get(), settings));
            }
        });
        verdicts.check("a file that is not XML is a ProblemException", () -> {
            try {
                read(component, "not XML", settings);
            } catch (ProblemException refused) {
                return;
            }
            throw new AssertionError("it took the file");
        });
    }

    private static CpuSet affinity() throws IOException {
        String field = "Cpus_allowed_list:";
        return Files.readAllLines(Path.of("/proc/thread-self/status")).stream()
                .filter(line -> line.startsWith(field))
                .map(line -> CpuSet.parse(line.substring(field.length()).strip()))
                .findAny()
                .orElseThrow();
    }

    private static void requireNesting(Topology machine) {
        for (Level level : Level.values()) {
            for (CpuSet object : machine.objects(level)) {
                Verdicts.require(
                        machine.all().containsAll(object),
                        "a " + level.keyword() + " has the CPUs " + object + " of " + machine.all());
                for (CpuSet core : level == Level.HWTHREAD ? List.<CpuSet>of() : machine.objects(Level.CORE)) {
                    Verdicts.require(
                            !object.intersects(core) || object.containsAll(core),
                            "a " + level.keyword() + " has only a part of the core " + core);
                }
            }
        }
    }

    private static void requireSameCpus(Topology one, Topology other) {
        Verdicts.requireEqual(one.objects(Level.HWTHREAD), other.objects(Level.HWTHREAD));
        Verdicts.requireEqual(one.objects(Level.CORE), other.objects(Level.CORE));
    }

    private static Topology read(TopologySource component, String text, Settings settings) throws IOException {
        Path file = Files.createTempFile("topology", ".xml");
        try {
            return component.read(Files.writeString(file, text), settings);
        } finally {
            Files.delete(file);
        }
    }
}
