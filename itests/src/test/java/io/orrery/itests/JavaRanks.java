package io.orrery.itests;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;

/** Commands for plain Java programs that use the rank library. */
final class JavaRanks {
    static final String PROBE = " orrery probe --json";
    static final String DOUBLE = " $RESOURCES/cray/on-double ";
    static final String HYDRA = " timeout 80 mpiexec.hydra -hosts 127.0.0.1 ";
    static final String MPIRUN =
            " timeout 80 mpirun.openmpi --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo ";

    /** Hydra can die of SIGPIPE if its input is at its end. */
    static final String IDLE_INPUT = "mkfifo idle; exec <>idle; ";

    private JavaRanks() {}

    /** Returns a command that starts much faster than {@link #java}, since it has the class archive. */
    static String orreryJava(Class<?> main) throws URISyntaxException {
        return " env CLASSPATH='" + classPathOf(main) + "' $DISTRIBUTION/bin/orrery-java -XX:TieredStopAtLevel=1 "
                + main.getName() + " ";
    }

    private static Path classPathOf(Class<?> main) throws URISyntaxException {
        return Path.of(main.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    static String java(Class<?> main) throws URISyntaxException {
        Path own = classPathOf(main);
        return " " + System.getProperty("java.home") + "/bin/java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp '" + own
                + ":" + ShellTest.DISTRIBUTION + "/lib/*:" + ShellTest.DISTRIBUTION + "/bundles/*' " + main.getName()
                + " ";
    }

    /** Returns, for each rank that probed, its component and how many it verified of how many. */
    static List<String> probed(ShellTest.Result result) throws IOException {
        return new ObjectMapper()
                .readerFor(JsonNode.class).<JsonNode>readValues(result.ok()).readAll().stream()
                        .map(rank ->
                                rank.get("component").asText() + " " + rank.get("verified") + "/" + rank.get("size"))
                        .toList();
    }
}
