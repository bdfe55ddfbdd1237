package io.orrery.itests;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The real MPI libraries, and how to build and run a program on each. */
enum Mpi {
    MPICH_4,
    OPEN_MPI_4,
    MPICH_5,
    OPEN_MPI_5,
    INTEL;

    /** The programs that this JVM has built, by their commands. */
    private static final Map<String, byte[]> BUILT = new ConcurrentHashMap<>();

    /** Builds {@code ./app} from a source in the resources. */
    void build(ShellTest test, String source) throws Exception {
        String compiler = switch (this) {
            case MPICH_4 -> debian("mpicc.mpich");
            case OPEN_MPI_4 -> debian("mpicc.openmpi");
            case MPICH_5 -> conda("mpich", "mpich", "-lmpi");
            case OPEN_MPI_5 -> conda("openmpi", "openmpi", "-lmpi");
            case INTEL -> {
                Path prefix = Needs.conda("impi_rt");
                test.environment.putAll(Map.of(
                        "I_MPI_ROOT", prefix.toString(), "FI_PROVIDER_PATH", prefix + "/lib", "I_MPI_FABRICS", "shm"));
                // The run-time package has no headers, and shares MPICH's ABI.
                yield conda("impi_rt", "mpich", "-l:libmpi.so.12");
            }
        };
        String command = compiler.formatted("$RESOURCES/" + source + " $RESOURCES/idle.c") + " -o app";
        Path app = test.directory.resolve("app");
        Files.deleteIfExists(app);
        byte[] built = BUILT.get(command);
        if (built == null) {
            test.sh(command).ok();
            BUILT.put(command, Files.readAllBytes(app));
        } else {
            Files.setPosixFilePermissions(Files.write(app, built), PosixFilePermissions.fromString("rwxr-xr-x"));
        }
    }

    private static String debian(String wrapper) {
        Needs.programs(wrapper);
        return wrapper + " %s";
    }

    private static String conda(String libraryPackage, String headerPackage, String library) {
        Path lib = Needs.conda(libraryPackage).resolve("lib");
        return "cc %s -I" + Needs.conda(headerPackage) + "/include -L" + lib + " -Wl,-rpath," + lib + " " + library;
    }
}
