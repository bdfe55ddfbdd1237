package io.orrery.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.grpcomm.RoutingTree;
import io.orrery.mca.Offer;
import io.orrery.mca.Selectable;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.queue.Line;
import io.orrery.queue.QueuePolicy;
import io.orrery.queue.Room;
import io.orrery.queue.WaitingJob;
import io.orrery.ras.Allocation;
import io.orrery.ras.AllocationSource;
import io.orrery.testing.TestSettings;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import io.orrery.topo.TopologySource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each contract finds the mistake in a component that has one. That the built-in ones pass is in {@code KitIT}. */
class ContractsTest {
    private static final Settings SETTINGS = TestSettings.inEnvironment(Map.of());

    private final List<String> lines = new ArrayList<>();
    private final Verdicts verdicts = new Verdicts(lines::add);

    private void assertBroken(String... reasons) {
        List<String> broken =
                lines.stream().filter(line -> line.startsWith("BROKEN")).toList();
        assertThat(broken).hasSameSizeAs(reasons);
        for (int i = 0; i < reasons.length; i++) {
            assertThat(broken.get(i)).contains(reasons[i]);
        }
        assertThat(verdicts.allKept()).isFalse();
    }

    private static class Accepting implements Selectable {
        @Override
        public Offer query(Settings settings) {
            return new Offer.Accept(1);
        }
    }

    @Test
    void aGrpcommThatForgetsItsPeers() {
        class Lonely extends Accepting implements Grpcomm {
            @Override
            public Optional<List<Integer>> xcastTargets(RoutingTree tree, int self) {
                return Optional.of(self == 0 ? tree.childrenOf(0) : List.of());
            }

            @Override
            public boolean gathersAmong(int daemons) {
                return true;
            }

            @Override
            public Allgather allgather(Group group, Contribution own) {
                group.complete(List.of(own));
                return (round, contributions) -> {};
            }
        }
        GrpcommContract.check(new Lonely(), verdicts);

        assertBroken("the one at index 0 completed with", "it reaches only");
    }

    @Test
    void aQueueThatHasOneLineForAllMachines() {
        class Shared extends Accepting implements QueuePolicy {
            private final Line only = Line.inOrder();

            @Override
            public Line open(Settings settings) {
                return only;
            }
        }
        QueueContract.checkInMemory(new Shared(), SETTINGS, verdicts);

        assertBroken("share nothing: it still has job");
    }

    @Test
    void aQueueThatForgetsAJob() {
        class Forgetful extends Accepting implements QueuePolicy {
            @Override
            public Line open(Settings settings) {
                return new Line() {
                    private Optional<WaitingJob> latest = Optional.empty();

                    @Override
                    public void add(WaitingJob job) {
                        latest = Optional.of(job);
                    }

                    @Override
                    public void remove(WaitingJob job) {
                        latest = Optional.empty();
                    }

                    @Override
                    public Optional<WaitingJob> next(Room room) {
                        return latest.filter(room::fits);
                    }
                };
            }
        }
        QueueContract.checkInMemory(new Forgetful(), SETTINGS, verdicts);

        assertBroken("on an idle machine", "on an idle machine", "on an idle machine");
    }

    @Test
    void aRasThatTrustsItsVariable() {
        class Trusting extends Accepting implements AllocationSource {
            @Override
            public Allocation allocation(Settings settings) {
                return new Allocation(
                        Map.of("n1", Integer.parseInt(settings.environment().get("SLOTS"))), 1);
            }
        }
        RasContract.check(
                new Trusting(), settings -> true, TestSettings::inEnvironment, Map.of("SLOTS", "2"), verdicts);

        assertBroken("it accepts in an empty environment", "SLOTS='' causes java.lang.NumberFormatException");
    }

    @Test
    void aTopoThatMakesItsMachineUp() {
        class Fanciful extends Accepting implements TopologySource {
            @Override
            public Topology discover(Settings settings) {
                CpuSet both = CpuSet.parse("9000-9001");
                return new Topology(
                        Map.of(Level.HWTHREAD, List.of(both), Level.CORE, List.of(CpuSet.parse("9000-9002"))),
                        List.of(),
                        both);
            }

            @Override
            public Topology read(Path xml, Settings settings) {
                return discover(settings);
            }
        }
        TopoContract.check(new Fanciful(), SETTINGS, verdicts);

        assertBroken("and got 9000-9001", "one thread has the CPUs", "only a part of the core", "it took the file");
    }

    @Test
    void aPlmThatIsCarelessWithItsSteps() {
        class Careless extends Accepting implements DaemonLauncher {
            @Override
            public List<Step> steps(Request request) {
                return List.of(new Step(
                        List.of("ssh"), Map.of(), request.targets().subList(0, 2), "", Optional.empty(), line -> true));
            }
        }
        List<DaemonLauncher.Target> targets = Stream.of("a", "b", "c")
                .map(host -> new DaemonLauncher.Target(host, ""))
                .toList();
        PlmContract.checkSteps(
                new Careless(),
                new DaemonLauncher.Request(targets, 0, List.of("daemon"), Map.of(), SETTINGS),
                verdicts);

        assertBroken("wanted [a, b, c], and got [a, b]", "ssh is not one", "no indexVariable", "'' is");
    }
}
