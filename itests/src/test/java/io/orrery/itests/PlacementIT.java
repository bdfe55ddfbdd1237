package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.topo.CpuSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Placement, judged by hwloc's, Slurm's and Open MPI's own tools. */
class PlacementIT extends ShellTest {
    private static final String ALLOWED = " sed -n 's/Cpus_allowed_list:.//p' /proc/self/status";

    private void machine(String description) throws Exception {
        Needs.programs("lstopo-no-graphics", "hwloc-calc");
        sh("lstopo-no-graphics -f -i " + description + " m.xml").ok();
    }

    private List<String> column(String field, String options) throws Exception {
        return sh("orrery plan --json " + options + " true").json().get("ranks").findValuesAsText(field);
    }

    private String calc(String location) throws Exception {
        return CpuSet.parse(sh("hwloc-calc -i m.xml --physical-output -I pu " + location)
                        .ok()
                        .strip())
                .toString();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            'package:2 core:8 pu:2(indexes=2*16:1*2)' | core | 16
            'package:2 numa:2 l3:2 core:9 pu:2' | l3cache | 8
            'package:3 core:2 pu:2' --restrict 0x0f7 | package | 2
            'package:2 [numa] [numa] core:2 pu:1' | hwthread | 4
            """, quoteCharacter = '`')
    void cpuSetsAreThoseOfHwlocCalc(String description, String object, int count) throws Exception {
        machine(description);
        var wanted = new ArrayList<String>();
        for (int index = 0; index < count; index++) {
            wanted.add(calc(object.replace("hwthread", "pu") + ":" + index));
        }
        assertThat(column("cpus", "--topology m.xml --map-by ppr:1:" + object)).isEqualTo(wanted);
    }

    @Test
    void numaNodesWithoutCpusOfTheirOwnGetNoRank() throws Exception {
        machine("'[numa] package:3 [numa] [numa] core:2 pu:1' --restrict 0x0f");
        assertThat(column("cpus", "--topology m.xml --map-by ppr:1:numa")).containsExactly("0-1", "2-3");
    }

    @Test
    void coresWithoutANumaNodeAreUsedToo() throws Exception {
        machine("'package:2 numa:1 core:2 pu:1' --restrict nodeset=0x1");
        assertThat(column("cpus", "--topology m.xml --bind-to core")).containsExactly("0", "1", "2", "3");
    }

    @Test
    void disallowedCpusAreNeverUsed() throws Exception {
        machine("'package:2 core:2 pu:2' --disallowed --allow 0x3c");
        assertThat(column("cpus", "--topology m.xml --bind-to core")).containsExactly("2-3", "4-5");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-n 2",
                "-n 5",
                "-n 4 --map-by slot",
                "-n 5 --map-by socket --bind-to core",
                "-n 4 --map-by core --bind-to socket",
                "-n 3 --map-by ppr:2:socket --bind-to core",
                "-n 4 --map-by socket --rank-by core --bind-to core",
                "-n 6 --map-by l3cache --rank-by socket:fill",
                "-n 4 --bind-to hwthread",
                "-n 4 --map-by :PE=2",
                "-n 2 --map-by node:PE=3",
                "-n 2 --bind-to none",
                "-n 3 --map-by socket --bind-to core true : -n 3"
            })
    void mapsAreThoseOfOpenMpi(String options) throws Exception {
        Needs.programs("mpirun.openmpi");
        machine("'package:2 numa:1 l3:2 core:2 pu:2'");
        String theirs =
                sh("HWLOC_XMLFILE=m.xml timeout 30 mpirun.openmpi --allow-run-as-root --mca oob_tcp_if_include lo --do-not-launch --display-map --host localhost:8 "
                                + options + " true")
                        .out();
        var wanted = new TreeMap<Integer, String>();
        for (MatchResult line : Pattern.compile("rank: (\\d+) Bound: (?:N/A|.*:(\\[.*))")
                .matcher(theirs)
                .results()
                .toList()) {
            String picture = Objects.requireNonNullElse(line.group(2), "").replaceAll("[^B.]", "");
            var cpus = new BitSet();
            IntStream.range(0, picture.length())
                    .filter(cpu -> picture.charAt(cpu) == 'B')
                    .forEach(cpus::set);
            wanted.put(
                    Integer.valueOf(line.group(1)),
                    cpus.isEmpty() ? "null" : CpuSet.of(cpus).toString());
        }
        assertThat(column("cpus", "--topology m.xml --host localhost:8 " + options))
                .isEqualTo(List.copyOf(wanted.values()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "n1",
                "n[01-03,07],r2-[09-10]",
                "n[8-11]",
                "a[1-2]b[08-10]",
                "login,x[099-101]",
                "10.0.0.[1-3]",
                "[5-6]"
            })
    void slurmNodeListsAreThoseOfScontrol(String list) throws Exception {
        Needs.programs("scontrol");
        write("slurm.conf", "ClusterName=c\nSlurmctldHost=localhost\n");
        List<String> wanted = sh("SLURM_CONF=slurm.conf scontrol show hostnames '" + list + "'")
                .ok()
                .lines()
                .toList();
        environment.putAll(Map.of(
                "SLURM_JOB_ID", "1", "SLURM_JOB_NODELIST", list, "SLURM_TASKS_PER_NODE", "1(x" + wanted.size() + ")"));
        assertThat(column("node", "")).isEqualTo(wanted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SLURM_JOBID=1 SLURM_NODELIST=a,b SLURM_TASKS_PER_NODE=2,1
            SLURM_JOB_ID=1 SLURM_JOB_NODELIST=a,b SLURM_JOB_CPUS_PER_NODE=4,2 SLURM_CPUS_PER_TASK=2
            SLURM_JOB_ID=1 SLURM_JOB_NODELIST=a,b,c SLURM_STEP_NODELIST=a,b SLURM_TASKS_PER_NODE=2,1
            PBS_NODEFILE=lines
            LSB_MCPU_HOSTS="a 2 b 1 "
            LSB_HOSTS="a a b"
            LSB_DJOB_HOSTFILE=lines
            PE_HOSTFILE=grid
            """)
    void eachSchedulersAllocationIsReadAndFiltered(String variables) throws Exception {
        write("lines", "a\r\nb\r\na\r\n");
        write("grid", "a 1 all.q@a UNDEFINED\nb 1 all.q@b 0,0:0,1\na 1 long.q@a <NULL>\n");
        assertThat(sh(variables + " orrery plan --json true")
                        .json()
                        .get("nodes")
                        .toString())
                .isEqualTo("[{\"name\":\"a\",\"slots\":2},{\"name\":\"b\",\"slots\":1}]");
        assertThat(sh(variables + " orrery plan --json --host a true").json().findValuesAsText("node"))
                .containsExactly("a", "a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SLURM_JOB_ID=1 orrery plan | SLURM_JOB_NODELIST
            SLURM_JOB_ID=1 SLURM_NODELIST='n[1-9999999999]' SLURM_TASKS_PER_NODE=1 orrery plan | limit
            SLURM_JOB_ID=1 SLURM_NODELIST=a,b SLURM_TASKS_PER_NODE='1(x3)' orrery plan | 1(x3)
            SLURM_JOB_ID=1 SLURM_NODELIST=a SLURM_TASKS_PER_NODE='2(x' orrery run | '2(x'
            PBS_NODEFILE=/dev/null orrery plan | 0 nodes
            PBS_NODEFILE=missing orrery plan | missing
            LSB_MCPU_HOSTS='a 2 b' orrery plan | 'b'
            PE_HOSTFILE=bad orrery plan | bad:1
            LSB_HOSTS=a orrery plan --host z | 'z'
            orrery plan --hostfile /dev/null | names no host
            orrery plan --map-by sockit | 'sockit'
            orrery plan --map-by node --rankfile bad | conflicts
            orrery plan --nolocal | --nolocal
            orrery plan --topology bad | line 1
            orrery plan --topology <(echo '<a/>') | not a topology
            orrery plan --svg no/x.svg | no/x.svg
            """)
    void badInputIsNamed(String command, String word) throws Exception {
        write("bad", "a two\n");
        sh(command + " true").failedWith(1, word);
    }

    @Test
    void bindingIsRealAndReported() throws Exception {
        List<String> planned = column("cpus", "--bind-to hwthread --map-by hwthread");
        Result result =
                sh("orrery run --bind-to hwthread --map-by hwthread --report-bindings --display-map --tag-output"
                        + ALLOWED);
        for (int rank = 0; rank < planned.size(); rank++) {
            assertThat(result.ok())
                    .contains(
                            "[1," + rank + "]<stdout>:" + planned.get(rank) + "\n",
                            " App: 0 Process rank: " + rank + " Bound: socket ");
        }
        assertThat(result.err())
                .containsPattern("^\\[\\S+:\\d+] MCW rank 0 bound to socket 0\\[core 0\\[hwt 0]]: \\[B");
        assertThat(sh("orrery run -n 1 --bind-to none" + ALLOWED).ok())
                .isEqualTo(sh(ALLOWED).ok());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--mca topo_hwloc_library libabsent.so"})
    void slotsAndBindingsStayInsideTheLaunchersMask(String options) throws Exception {
        String last = sh(ALLOWED + " | sed 's/.*[-,]//'").ok();
        assertThat(sh("taskset -c " + last.strip() + " orrery run " + options + " --bind-to core" + ALLOWED)
                        .ok())
                .isEqualTo(last);
    }

    @Test
    void withoutLibhwlocInfoSaysWhy() throws Exception {
        assertThat(sh("orrery info --select topo --mca topo_hwloc_library libabsent.so")
                        .ok())
                .contains("priority 10, selected", "cannot load libabsent.so", "libhwloc15");
    }

    @Test
    void starvedThreadsGetOneWarning() throws Exception {
        machine("'package:2 core:8 pu:1'");
        environment.put("OMP_NUM_THREADS", "4,2");
        assertThat(sh("orrery plan --topology m.xml -n 2 true").err().lines())
                .singleElement()
                .asString()
                .contains("1 CPU ", "PE=4");
        assertThat(sh("orrery plan --topology m.xml -n 2 --map-by slot:PE=4 true")
                        .err())
                .isEmpty();
    }

    @Test
    void openMpiRanksReadTheirLocality() throws Exception {
        Needs.that(sh("/usr/bin/python3 -c 'import mpi4py'").status() == 0, "python3-mpi4py");
        Needs.that(Runtime.getRuntime().availableProcessors() > 1, "two CPUs");
        // 2 is OMPI_COMM_TYPE_CORE.
        String sharingACore =
                " --mca btl self,vader /usr/bin/python3 -c 'from mpi4py.MPI import COMM_WORLD as w; print(w.Split_type(2).size)'";
        write("apart", "rank 0=localhost slot=0\nrank 1=localhost slot=1");
        write("together", "rank 0=localhost slot=0\nrank 1=localhost slot=0");
        assertThat(run("-rf apart" + sharingACore).ok()).isEqualTo("1\n1\n");
        assertThat(run("-rf together" + sharingACore).ok()).isEqualTo("2\n2\n");
    }

    @Test
    void planPrintsATableAndDrawsUsersTextAsText() throws Exception {
        machine("'package:2 core:8 pu:2'");
        assertThat(sh("orrery plan --topology m.xml --host a:2 --map-by socket --bind-to core --svg p.svg $'<a&\\e>'")
                        .ok())
                .isEqualTo("""
                2 ranks on 1 node: mapped by socket, ranked by socket, bound to core

                RANK  NODE  PROGRAM  BOUND TO
                0     a     <a&\033>    socket 0, numa 0, core 0 (CPUs 0-1)
                1     a     <a&\033>    socket 1, numa 0, core 8 (CPUs 16-17)
                """);
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(directory.resolve("p.svg").toFile())
                        .getDocumentElement()
                        .getTextContent())
                .contains("ranks of <a&?>", "package 1", "core 15", "rank 1");
    }
}
