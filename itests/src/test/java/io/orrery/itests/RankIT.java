package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a rank gets. */
class RankIT extends ShellTest {
    @Test
    void ranksKnowWhoTheyAre() throws Exception {
        String show =
                "sh -c 'echo $0 $ORRERY_RANK/$ORRERY_SIZE $OMPI_COMM_WORLD_LOCAL_RANK/$PMI_LOCAL_SIZE $MPI_LOCALRANKID $ORRERY_JOB $V $OMPI_MCA_pml $OMPI_MCA_btl' ";
        assertThat(run("--gmca btl self -n 1 -x V=v --mca pml ob1 " + show + "a : -np 2 " + show + "b")
                        .sortedLines())
                .containsExactly("a 0/3 0/3 0 1 v ob1 self", "b 1/3 1/3 1 1 self", "b 2/3 2/3 2 1 self");
    }

    @Test
    void argumentsValuesAndDirectoriesKeepTheirBytes() throws Exception {
        assertThat(sh("""
                text=$'a \\xe9 \\xc5\\xbc "$x" \\n*'; mkdir "$text"; cd "$text"
                LC_ALL=C V=$text orrery run -n 1 -x "W=$text" sh -c 'printf "%s|" "$V" "$W" "$1" "$2" "$(basename "$(pwd -P)")"' - "$text" ''
                """).ok()).isEqualTo("@|@|@||@|".replace("@", "a \uDCE9 ż \"$x\" \n*"));
    }

    @Test
    void theEnvironmentIsTheLaunchersOwn() throws Exception {
        Result result = sh("""
                module() { echo loaded; }; export -f module
                export JAVA_TOOL_OPTIONS=-Xmx1m _JAVA_OPTIONS=-bad JDK_JAVA_OPTIONS=-bad BIG1=$(printf %0100000d 1) BIG2=$(printf %0100000d 2)
                env odd-name=1 env | sort >outside
                env odd-name=1 PMI_JOBID=1 PALS_APID=1 PMIX_ID=1 orrery run -n 1 --mca wireup ^pmi,pmix,native env | sort >inside
                diff outside inside | grep '^[<>]' | grep -vE '^> (ORRERY_(JOB|JOB_NAME|FIRST_HOST|NODES|NODE_INDEX|DAEMON_PID|(LOCAL_)?(RANK|SIZE))=|OMPI_COMM_WORLD_|PMI_(LOCAL_)?(RANK|SIZE)=|MPI_LOCAL|OMPI_MCA_orte_cpu_)'
                grep -c BASH_FUNC_module inside
                """);
        assertThat(result).isEqualTo(new Result(0, "1\n", ""));
    }

    @Test
    void signalsDescriptorsAndLimitsAreClean() throws Exception {
        assertThat(sh("""
                umask 027; ulimit -Ss 4096; trap '' PIPE HUP; exec 7</dev/null
                orrery run -n 1 grep -E 'Sig(Blk|Ign)' /proc/self/status
                orrery run -n 1 sh -c 'umask; ulimit -s; ls /proc/$$/fd; :' | xargs
                """).ok()).isEqualTo("SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n0027 4096 0 1 2 3\n");
    }

    @Test
    void aProgramIsSoughtOnTheRanksPathThenInItsDirectory() throws Exception {
        write("bin/tool", "echo on path $PWD");
        write("work/tool", "echo beside");
        sh("chmod +x */tool").ok();
        assertThat(run("--wdir work -n 1 tool : --wdir work -x PATH=$PWD/bin -n 1 tool")
                        .sortedLines())
                .containsExactly("beside", "on path " + directory + "/work");
    }

    @Test
    void anAppfileMayBeSavedOnWindows() throws Exception {
        write("apps", "\uFEFF# two programs\r\n\r\n-NP\t2 echo a // note\r\n-n 1 printenv V");
        assertThat(run("-x V=b --app apps").sortedLines()).containsExactly("a", "a", "b");
    }

    @Test
    void startsWithoutJavaOnPathAndUnderAnAddressLimit() throws Exception {
        assertThat(sh("ulimit -v 4194304; PATH=/nowhere " + DISTRIBUTION + "/bin/orrery run -n 1 /bin/echo hi <&-"))
                .isEqualTo(new Result(0, "hi\n", ""));
    }

    @Test
    void theTarballRunsFromAPathWithSpacesBehindALink() throws Exception {
        assertThat(sh("mkdir 'a b'; tar -C 'a b' -xzf " + DISTRIBUTION
                        + "-*.[0-9].tar.gz; ln -s 'a b'/*/bin/orrery link; ./link run -n 1 echo hi"))
                .isEqualTo(new Result(0, "hi\n", ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            --oversubscibe touch ran | 1 | --oversubscribe
            -n two touch ran | 1 | 'two'
            -n 99999999999 touch ran | 1 | 10000000
            -n | 1 | lacks its value
            -n 1 | 1 | no program
            -n 1 touch ran : -n 1 | 1 | no program
            --timeout soon touch ran | 1 | 'soon'
            -n 1 --stdin 1 touch ran | 1 | rank 1
            --host localhost:1 -n 2 touch ran | 1 | --oversubscribe
            --mca orte_tag_output maybe touch ran | 1 | 'maybe'
            --mca a 1 --mca a 2 touch ran | 1 | twice
            --mca wireup pmi,nosuch touch ran | 1 | 'nosuch'
            --am missing touch ran | 1 | missing
            --app bad.apps | 1 | bad.apps:2
            --app /dev/zero | 1 | 64 MiB
            --output-filename text/x touch ran | 1 | text/x
            --xml-file no/x touch ran | 1 | no/x
            -n 1 touch ran : -n 1 --wdir nowhere true | 1 | nowhere
            --output-filename ran -n 1 touch ran : -n 1 ./missing | 127 | ./missing
            -n 1 touch ran : -n 1 ./text | 126 | chmod
            -n 1 /tmp | 126 | directory
            -n 1 ./crlf | 126 | CRLF
            -n 1 ./junk | 126 | Exec format
            """)
    void badInputStartsNothing(String words, int status, String named) throws Exception {
        write("bad.apps", "-n 1 touch ran\n-n x true\n");
        write("text", "hello");
        write("crlf", "#!/bin/sh\r\ntouch ran\r\n");
        write("junk", "\177ELF\0\0");
        sh("chmod +x crlf junk; orrery run " + words).failedWith(status, named);
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    @Test
    void tooFewDescriptorsStartNothing() throws Exception {
        sh("ulimit -n 256; orrery run --oversubscribe -n 200 touch ran").failedWith(1, "ulimit -n", "256");
        sh("ulimit -n 20; orrery run -n 1 touch ran").failedWith(1, "ulimit -n");
        assertThat(directory.resolve("ran")).doesNotExist();
    }
}
