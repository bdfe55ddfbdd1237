package io.orrery.plm.pals;

import io.orrery.mca.Settings;
import io.orrery.support.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds the mpiexec of PALS. Modules often put that of Hydra, Open MPI or Orrery before it on PATH, and those are told
 * apart without running them, by where the file really is.
 */
final class PalsMpiexec {
    private static final String NAME = "mpiexec";
    private static final Pattern HPE_DIRECTORY = Pattern.compile(".*/cray/(pe/)?pals/[^/]+/bin/[^/]+");

    private PalsMpiexec() {}

    static Optional<Path> onPath(Settings settings) {
        return Programs.candidates(NAME, settings.environment(), settings.directory()).stream()
                .filter(Programs::isRunnable)
                .filter(PalsMpiexec::isOfPals)
                .findFirst();
    }

    private static boolean isOfPals(Path program) {
        try {
            Path real = program.toRealPath();
            // In a shared prefix such as /usr, libpals may stand beside another launcher's mpiexec. That one is a link
            // to a file of another name, or has mpiexec.hydra next to it.
            return HPE_DIRECTORY.matcher(real.toString()).matches()
                    || (real.endsWith("bin/" + NAME)
                            && Files.exists(real.resolveSibling("../lib/libpals.so.0"))
                            && !Files.exists(real.resolveSibling("mpiexec.hydra")));
        } catch (IOException e) {
            return false;
        }
    }
}
