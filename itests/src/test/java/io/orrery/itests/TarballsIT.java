package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A tarball is at full speed as it is unpacked, with no step by hand. */
class TarballsIT extends ShellTest {
    private static final String WORLD = "size 2 ranks 1 programs 0 local 2\n";
    private static final String PLAIN = "$DISTRIBUTION/../orrery-*.[0-9].tar.gz";
    private static final String WITH_JAVA = "$DISTRIBUTION/../orrery-*-linux-*.tar.gz";
    private static final String AS_NOBODY = "setpriv --reuid nobody --regid nogroup --clear-groups ";

    /** Prints 1 if the JVM really takes Orrery's classes from an archive. */
    private static final String SHARED =
            "ORRERY_JAVA_OPTIONS=-Xlog:class+load o/bin/orrery --version" + " | grep -c 'launcher.Main source: shared'";

    @BeforeEach
    void letOthersIn() throws Exception {
        write("shared", SHARED);
        sh("chmod 755 .; chmod 1777 tmp").ok();
    }

    private void unpack(String tarball) throws Exception {
        sh("mkdir o; tar xf " + tarball + " --strip-components 1 -C o").ok();
    }

    /** A quick build leaves this tarball out. */
    private void unpackWithJava() throws Exception {
        Result made = sh("ls " + WITH_JAVA + " || " + Manual.ROOT + "/launcher/pack --with-java-if-possible");
        made.ok();
        Needs.that(!made.err().contains("was not made"), "a JDK that runs on old glibc, such as Temurin");
        unpack(WITH_JAVA);
    }

    @Test
    void theOneWithJavaNeedsNothingAndWritesNothing() throws Exception {
        Needs.root();
        Needs.programs("setpriv");
        Mpi.OPEN_MPI_4.build(this, "world.c");
        unpackWithJava();
        write("params.conf", "rmaps_base_oversubscribe = 1\n");
        write("Mine.java", "class Mine { public static void main(String[] words) {} }");
        sh("mv o 'an odd place'; ln -s 'an odd place' o; " + System.getProperty("java.home")
                        + "/bin/javac -d classes Mine.java")
                .ok();
        write("job", """
                PATH="$PWD/an odd place/bin:$PATH"; export ORRERY_DVM=tarball$$
                sh shared
                CLASSPATH=/nowhere:classes orrery-java -Xlog:class+load Mine | grep -c 'lang.Object source: shared'
                CLASSPATH="$PWD/classes" orrery-java Mine
                orrery run --am params.conf -n 2 ./app
                orrery dvm start --oversubscribe
                trap 'orrery dvm stop' EXIT
                ORRERY_JAVA_HOME=/only/the/c/client/does/without orrery submit -n 2 ./app
                orrery submit -n 2 orrery probe | grep -c 'verified 2'
                """);

        assertThat(sh("unshare -m sh -ec 'mount -t tmpfs none /usr/lib/jvm; " + AS_NOBODY + "sh -e job'"))
                .isEqualTo(new Result(0, "1\n1\n" + WORLD + WORLD + "2\n", ""));
        assertThat(Long.parseLong(sh("stat -c %s " + WITH_JAVA).ok().strip())).isLessThan(35_000_000);
    }

    @Test
    void theOneWithJavaRunsMpichOnGlibc228() throws Exception {
        Needs.root();
        Path prefix = Needs.system("old-linux");
        unpackWithJava();
        environment.put("OLD", prefix.toString());
        write("job", """
                unset ORRERY_JAVA_HOME; export ORRERY_DVM=tarball$$
                sh shared
                o/bin/orrery dvm start --oversubscribe
                trap 'o/bin/orrery dvm stop' EXIT
                ORRERY_JAVA_HOME=/none o/bin/orrery submit -n 2 ./app
                """);

        assertThat(sh("""
                cc --sysroot $OLD/x86_64-conda-linux-gnu/sysroot -{B,L}$OLD/x86_64-conda-linux-gnu/sysroot/usr/lib64 \\
                    $RESOURCES/world.c -o app -I$OLD/include $OLD/lib/libmpi.so -Wl,-rpath,$OLD/lib,--allow-shlib-undefined
                $RESOURCES/old-linux $OLD sh -e job
                """)).isEqualTo(new Result(0, "1\n" + WORLD, ""));
    }

    @Test
    void aCopyThatHasLostItsTimesMakesANewArchive() throws Exception {
        unpackWithJava();

        assertThat(sh("mv o first; cp -r first o; sh shared")).isEqualTo(new Result(0, "1\n", ""));
    }

    @Test
    void withoutAPortableJdkPackingSaysHowToGetOne() throws Exception {
        Result result = sh(Manual.ROOT + "/launcher/pack --with-java /usr");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("/usr is not one", "Temurin");
    }

    @ParameterizedTest
    @MethodSource("io.orrery.itests.ShipIT#jdks")
    void firstRunsAtOnceMakeOneArchiveForAll(String jdk) throws Exception {
        unpack(PLAIN);
        environment.put("ORRERY_JAVA_HOME", jdk);

        assertThat(sh("""
                for i in 1 2 3; do o/bin/orrery run -n 1 echo ran & done; wait
                sh shared
                ls o/lib/archive | grep -v -e ^classes- -e ^preloaded- | sed 's/^[0-9]*//'
                head -c 4 o/bin/orrery | tail -c 3
                """)).isEqualTo(new Result(0, "ran\nran\nran\n1\n.jsa\nELF", ""));
    }

    @Test
    void aReadOnlyInstallationHasItsArchiveInTheUsersCache() throws Exception {
        Needs.root();
        Needs.programs("setpriv");
        unpack(PLAIN);

        assertThat(sh("mkdir home; chown nobody home; HOME=$PWD/home " + AS_NOBODY
                        + "sh shared; stat -c %a home/.cache/orrery"))
                .isEqualTo(new Result(0, "1\n700\n", ""));
        assertThat(sh("chown root home/.cache/orrery/*; chown root home; HOME=$PWD/home " + AS_NOBODY + "sh shared")
                        .out())
                .as("another user's archive")
                .isEqualTo("0\n");
    }

    @Test
    void theLockOfAKilledRunExpires() throws Exception {
        unpack(PLAIN);
        sh("home=\"$PWD/o\"; . \"$home/libexec/java-options\"; mkdir \"$home/lib/archive/$archive_name.lock\"")
                .ok();

        assertThat(sh("sh shared; touch -d '-1 hour' o/lib/archive/*.lock; sh shared"))
                .isEqualTo(new Result(0, "0\n1\n", ""));
    }

    @Test
    void lmodLoadsAndUnloadsTheModules() throws Exception {
        Needs.that(Files.exists(Path.of("/usr/share/lmod/lmod/init/bash")), "Lmod");

        assertThat(sh("""
                mkdir o mpi; tar xf %s --strip-components 1 -C o; export PATH=/usr/bin:/bin
                echo 'prepend_path("PATH", "/usr/bin/../bin")' >mpi/later.lua
                . /usr/share/lmod/lmod/init/bash; before=$PATH
                module use $PWD/o/share/modulefiles $PWD/mpi
                module load orrery; type -p orrery; man -w orrery; man -w sh >/dev/null || echo no system pages
                module purge; module load orrery-mpirun later; type -p orrery mpirun
                module purge; [ "$PATH" = "$before" ]
                """.formatted(PLAIN)).ok().replace(directory + "/o/", ""))
                .isEqualTo("bin/orrery\nshare/man/man1/orrery.1\nbin/orrery\ncompat/mpirun\n");
    }
}
