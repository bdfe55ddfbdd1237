package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Other launchers' command lines, and what is generated from the option tables. */
class CompatIT extends ShellTest {
    private Result compat(String script) throws Exception {
        return sh("PATH=$DISTRIBUTION/compat:$PATH; " + script);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            mpiexec -n 2 -genv V a -l printenv V                               | [0] a,[1] a
            mpiexec -genv V=a=b -n 1 printenv V : -env V c -n 1 printenv V     | a=b,c
            mpiexec -n 1 --env V=a printenv V : -n 1 sh -c 'echo ${V-none}'    | a,none
            V=1 W=2 mpiexec -genvlist V -n 1 sh -c 'echo $V-$W'                | 1-
            V=1 mpiexec -genvnone -genv W 2 sh -c 'echo $V-$W'                 | -2
            V1=1 V2=2 orterun -np 1 -x 'V*' sh -c 'echo $V1$V2'                | 12
            mpiexec -prepend-pattern '<%r> ' -n2 echo x                        | <0> x,<1> x
            mpiexec -n 2 -outfile-pattern o.%r echo x; grep x o.*              | o.0:x,o.1:x
            echo -np 2 echo x >c; echo -np 1 echo y >>c; mpiexec -configfile c   | x,x,y
            echo localhost:3 >h; mpiexec -f h echo x                           | x,x,x
            echo localhost:3 >h; HYDRA_HOST_FILE=h mpiexec echo x              | x,x,x
            mpirun -hosts localhost -perhost 5 sh -c 'echo $PMI_SIZE' : -n 1 true | 6,6,6,6,6
            mpiexec -n 9 true; mpiexec printenv PMI_SIZE                       | 1
            [ $(mpiexec -n 1 nproc) = $(nproc) ] && mpiexec -bind-to hwthread nproc | 1
            ORRERY_DIALECT=pals mpiexec -n 1 -d 1 --cpu-bind depth sh -c 'echo $PALS_RANKID $(nproc)' | 0 1
            mpiexec -n 1 sh -c 'echo ${OMPI_COMM_WORLD_SIZE-none}'; mpirun -n 1 printenv OMPI_COMM_WORLD_SIZE | 1,none
            mpirun -n 9 --map-by :OVERSUBSCRIBE true; mpirun -n 1 --output tag,merge sh -c 'echo x >&2' | [1;0]<stderr>:x
            mpirun -np 1 -bynode -wd / --allow-run-as-root pwd                 | /
            mkdir b; ln -s /bin/echo b/say; mpiexec -n 1 -path $PWD/b say x    | x
            echo x >in; mpiexec -n 2 -s all cat <in                            | x,x
            f() { echo fn; }; export -f f; ln -s $DISTRIBUTION/compat/mpiexec link; ./link bash -c f | fn
            """)
    void aCommandLineMeansWhatItDoesAtHome(String script, String lines) throws Exception {
        assertThat(String.join(
                        ",",
                        compat("set -e; " + script).sortedLines().stream()
                                .map(line -> line.replace(',', ';'))
                                .toList()))
                .isEqualTo(lines);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mpirun --host localhost:1 -n 2         | cannot place 2 ranks
            mpiexec -membind nexttouch             | next touch
            mpirun --preload-files-dest-dir d      | --preload-files-dest-dir is not supported
            mpiexec -soft 1:4                      | -soft is not supported
            mpiexec --cpu-bind list:9999           | CPU 9999
            mpirun --output file=log               | 'file' is not supported
            mpiexec -genvv A b                     | --genv
            ORRERY_DIALECT=srun mpirun             | ORRERY_DIALECT
            MPIEXEC_TIMEOUT=soon mpiexec           | MPIEXEC_TIMEOUT
            """)
    void whatCannotBeDoneIsRefusedByName(String command, String message) throws Exception {
        compat(command + " touch ran").failedWith(1, message);
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    /** The peer is the oracle. Ranks print what the line was meant to change. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        mpirun.openmpi | -np 1 --bind-to core --bind-to none nproc
        mpirun.openmpi | -np 1 --mca hwloc_base_binding_policy none --bind-to core nproc
        mpirun.openmpi | -H localhost:3 --map-by ppr:2:node -N 1 --bind-to none echo x
        mpirun.openmpi | -H localhost:3, --pernode -npernode 3 --wdir '' --timeout -1 echo x
        mpirun.openmpi | --oversubscribe --mca rmaps_base_oversubscribe 1 -np 1 echo x : : -np 1 echo y :
        mpirun.openmpi | -np 1 --mca plm isolated --mca foo '"a,b"' printenv OMPI_MCA_foo : -np 1 printenv OMPI_MCA_foo
        mpiexec.hydra  | -machines localhost -np ' 3' -ppn 2 -map-by hwthread -bind-to hwthread nproc
        mpiexec.hydra  | -np 1 -bind-to socket:1 -usize SYSTEM printenv V : -genv V 1 -np 1.0 printenv V
        mpiexec.hydra  | -np 3 -map-by hwthread:2 -bind-to hwthread:2 nproc
        """)
    void anUntidyLineDoesWhatItDoesUnderItsOwnLauncher(String peer, String words) throws Exception {
        Needs.programs(peer);
        environment.putAll(Map.of("OMPI_ALLOW_RUN_AS_ROOT", "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"));
        assertThat(compat(peer.substring(0, peer.indexOf('.')) + " " + words).sortedLines())
                .isNotEmpty()
                // Only its output counts: a peer may hang or fail as it exits.
                .isEqualTo(
                        sh("timeout -k 1 30 " + peer + " " + words + "; true").sortedLines());
    }

    @Test
    void thePidIsReportedAndAVariableIsWithheld() throws Exception {
        Running job = start(
                "V=1 W=2 exec $DISTRIBUTION/compat/mpirun -n 1 --report-pid pid --unset-env V sh -c 'cat pid; echo $V-$W'");
        assertThat(job.finish().ok()).isEqualTo(job.process().pid() + "\n-2\n");
    }

    @Test
    void nothingIsDroppedInSilence() throws Exception {
        assertThat(compat("I_MPI_PIN_RESPECT_HCA=0 mpiexec -demux poll -genv I_MPI_PIN_ORDER bunch true")
                        .err())
                .contains("ignored I_MPI_PIN_RESPECT_HCA:", "ignored I_MPI_PIN_ORDER:", "ignored -demux");
        compat("MPIEXEC_TIMEOUT=1 mpiexec sleep 100").failedWith(110, "time limit of 1 s");
        assertThat(compat("mpirun --version; mpiexec --version").ok())
                .matches("Orrery \\d.*Open MPI.*\nOrrery \\d.*HYDRA.*\n");
        assertThat(compat("mpirun -n 1 --display map,allocation true").ok()).contains("JOB MAP", "ALLOCATED NODES");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mpich", "openmpi"})
    void cmakeFindsItAndRunsItsTestsThroughIt(String mpi) throws Exception {
        Needs.programs("cmake", "make", "mpicc." + mpi);
        write("CMakeLists.txt", """
                cmake_minimum_required(VERSION 3.16)
                project(world C)
                find_package(MPI REQUIRED)
                add_executable(world $ENV{RESOURCES}/world.c)
                target_link_libraries(world MPI::MPI_C)
                enable_testing()
                add_test(NAME three COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS} $<TARGET_FILE:world>)
                set_tests_properties(three PROPERTIES PASS_REGULAR_EXPRESSION "size 3 ranks 3")
                """);
        assertThat(compat("cmake -B build -DMPI_C_COMPILER=mpicc." + mpi
                                + " && cmake --build build && ctest --test-dir build -V")
                        .ok())
                .contains(DISTRIBUTION + "/compat/mpiexec", "100% tests passed");
    }

    @ParameterizedTest
    @CsvSource({
        "bash,share/bash-completion/completions/orrery",
        "zsh,share/zsh/site-functions/_orrery",
        "man,share/man/man1/orrery.1",
        "client,libexec/dvm-commands.h",
        "variables,docs/all-variables.md"
    })
    void aGeneratedFileIsUpToDate(String kind, String file) throws Exception {
        assertThat(read(DISTRIBUTION.resolve(file)).strip())
                .as("run docs/generate")
                .isEqualTo(sh("orrery manual " + kind).ok().strip());
    }

    @ParameterizedTest
    @ValueSource(strings = {"bash --norc", "zsh -f"})
    void theShellCompletesCommandsAndOptionsButNotAProgramsArguments(String shell) throws Exception {
        Needs.programs("tmux", shell.substring(0, shell.indexOf(' ')));
        write("--report-card", "");
        write(
                "load",
                shell.startsWith("bash")
                        ? ". $DISTRIBUTION/share/bash-completion/completions/orrery"
                        : "fpath+=$DISTRIBUTION/share/zsh/site-functions; autoload compinit; compinit -u -D");
        String tmux = "tmux -S socket ";
        sh(tmux + "-f /dev/null new -d -x 200 'exec " + shell
                        + "' \\; send-keys '. ./load' Enter '#' C-u 'orrery dv' Tab star Tab '-n 2 --mca a b --overs' Tab C-a 'echo ' Enter 'orrery ru' Tab './app --report-' Tab")
                .ok();
        try {
            await(
                    "both are completed",
                    () -> sh(tmux + "capture-pane -p")
                            .ok()
                            .matches("(?s).*dvm start -n 2 --mca a b --oversubscribe.*run ./app --report-card.*"));
        } finally {
            sh(tmux + "kill-server");
        }
    }

    @Test
    void manFindsThePageAndEveryCommandHasHelp() throws Exception {
        Needs.programs("man");
        Result page = sh("MANWIDTH=120 man --warnings -l $DISTRIBUTION/share/man/man1/orrery.1");
        assertThat(page.err()).isEmpty();
        List<String> commands = sh("orrery --help")
                .ok()
                .lines()
                .filter(line -> line.matches("  (?!orrery).*   .*|  component .*"))
                .map(line -> line.substring(2, 20).strip())
                .toList();
        assertThat(commands).contains("run", "submit", "dvm start", "component remove");
        for (String command : commands) {
            assertThat(page.ok()).contains("orrery " + command + " [options]");
            assertThat(sh("orrery " + command + " --help").ok())
                    .startsWith("Usage: orrery " + command)
                    .contains("Examples:");
        }
    }
}
