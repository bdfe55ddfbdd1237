package io.orrery.cli.jobline;

import io.orrery.cli.options.CommandList;
import io.orrery.support.Dialect;

/** What {@code mpirun --version} prints. Tools such as Horovod look in it for a launcher and a version that they know. */
final class VersionText {
    private VersionText() {}

    static String of(Dialect dialect) {
        return CommandList.version() + ", standing in for "
                + switch (dialect) {
                    case OPENMPI -> "mpirun (Open MPI) 4.1.4";
                    case HYDRA -> "mpiexec (HYDRA) 4.0.2";
                    case PALS -> "mpiexec (PALS)";
                }
                + "\n";
    }
}
