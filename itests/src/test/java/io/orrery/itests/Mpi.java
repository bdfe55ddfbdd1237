package io.orrery.itests;

import java.nio.file.Path;
import java.util.Map;

/** The real MPI libraries, and how to build and run a program on each. */
enum Mpi {
    MPICH_4,
    OPEN_MPI_4,
    MPICH_5,
    OPEN_MPI_5,
    INTEL;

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
        test.sh(compiler.formatted("$RESOURCES/" + source) + " -o app").ok();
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
