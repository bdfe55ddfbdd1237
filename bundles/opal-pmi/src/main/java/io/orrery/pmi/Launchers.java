package io.orrery.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.linux.socket.UnixSockets;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.support.Ranges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tells which launcher stands nearest to this process. One that runs inside another leaves the outer one's variables
 * in place, so those and the priorities alone would choose wrongly.
 */
public final class Launchers {
    /** System properties, because these facts hold for the process, and outlive any bundle or framework. */
    private static final String PMI_FD_OWNER = "orrery.pmi_fd.owner";

    private static final String KNOWN_SIZE = "orrery.launched.size";

    private static final List<String> SIZE_VARIABLES =
            List.of("ORRERY_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "PALS_LOCAL_SIZE");

    /** These launchers tell no size. */
    private static final List<String> RANK_VARIABLES = List.of("PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE");

    public enum Kind {
        ORRERY,
        SLURM,
        OPEN_MPI,
        CRAY,
        /** Hydra, or whatever else is at the other end of PMI_FD. */
        PMI_SERVER
    }

    /** By the name of the process that starts the ranks, which Linux cuts to 15 bytes. */
    private static final Map<String, Kind> BY_NAME = Map.of(
            "slurmstepd",
            Kind.SLURM,
            "hydra_pmi_proxy",
            Kind.PMI_SERVER,
            "orted",
            Kind.OPEN_MPI,
            "orterun",
            Kind.OPEN_MPI,
            "prted",
            Kind.OPEN_MPI,
            "prterun",
            Kind.OPEN_MPI,
            "prte",
            Kind.OPEN_MPI,
            "palsd",
            Kind.CRAY,
            "apshepherd",
            Kind.CRAY,
            "apinit",
            Kind.CRAY);

    private record Nearest(Kind kind, String name, long pid) {}

    private Launchers() {}

    /** Declines if the nearest launcher is known, and is of another kind. */
    public static Optional<Offer> declineUnless(Settings settings, Kind... kinds) {
        return nearest(settings)
                .filter(found -> !List.of(kinds).contains(found.kind()))
                .map(found ->
                        new Offer.Decline("another launcher stands nearer: " + found.name() + ", pid " + found.pid()));
    }

    /** Declines unless PMI_FD leads to the nearest launcher, and no other component has used it. */
    public static Optional<Offer> declineWithoutPmiFd(Settings settings, String component) {
        Optional<UnixSockets.Peer> peer = pmiPeer(settings);
        String owner = System.getProperty(PMI_FD_OWNER, component);
        if (peer.isEmpty()) {
            return Optional.of(new Offer.Decline("PMI_FD is unset, or is not an open socket"));
        }
        if (!owner.equals(component)) {
            return Optional.of(new Offer.Decline("the component " + owner + " has used PMI_FD"));
        }
        return nearest(settings)
                .filter(found ->
                        peer.get().pid() != 0 && found.pid() != peer.get().pid())
                .map(found -> new Offer.Decline(
                        "PMI_FD is that of an outer launcher, and " + found.name() + " stands nearer"));
    }

    /** Returns PMI_FD, which is the component's from now on. */
    public static int claimPmiFd(Settings settings, String component) {
        System.setProperty(PMI_FD_OWNER, component);
        return Integer.parseInt(settings.environment().getOrDefault("PMI_FD", ""));
    }

    /** A component that cannot serve has learnt the job's size all the same. */
    public static void noteSize(int size) {
        System.setProperty(KNOWN_SIZE, Integer.toString(size));
    }

    /** Returns what shows that this process was launched as one of several. */
    public static Optional<String> evidenceOfPeers(Settings settings) {
        Map<String, String> environment = settings.environment();
        Stream<String> sizes = SIZE_VARIABLES.stream().filter(environment::containsKey);
        if (Integer.getInteger(KNOWN_SIZE, 1) > 1) {
            return Optional.of("its job has " + Integer.getInteger(KNOWN_SIZE) + " ranks");
        }
        Stream<String> telling =
                SIZE_VARIABLES.stream().anyMatch(environment::containsKey) && !environment.containsKey("PALS_RANKID")
                        ? sizes.filter(name -> !"1".equals(environment.get(name)))
                        : RANK_VARIABLES.stream().filter(environment::containsKey);
        return telling.findFirst().map(name -> name + " is " + environment.get(name));
    }

    private static Optional<UnixSockets.Peer> pmiPeer(Settings settings) {
        String fd = settings.environment().getOrDefault("PMI_FD", "");
        return Ranges.isNumber(fd, 9) ? UnixSockets.peerOf(Integer.parseInt(fd)) : Optional.empty();
    }

    /** Walks up through this process's ancestors. In a container that hides them, nothing is known. */
    private static Optional<Nearest> nearest(Settings settings) {
        String orrery = settings.environment().getOrDefault("ORRERY_DAEMON_PID", "");
        int pmiServer = pmiPeer(settings).map(UnixSockets.Peer::pid).orElse(0);
        for (ProcessHandle process = ProcessHandle.current().parent().orElse(null);
                process != null;
                process = process.parent().orElse(null)) {
            String name = nameOf(process);
            if (orrery.equals(Long.toString(process.pid()))) {
                return Optional.of(new Nearest(Kind.ORRERY, "Orrery", process.pid()));
            }
            if (BY_NAME.containsKey(name) || process.pid() == pmiServer) {
                return Optional.of(new Nearest(BY_NAME.getOrDefault(name, Kind.PMI_SERVER), name, process.pid()));
            }
        }
        return Optional.empty();
    }

    /** mpirun is a link to orterun, so the program's own name comes first. Another user's process shows only comm. */
    private static String nameOf(ProcessHandle process) {
        Path folder = Path.of("/proc", Long.toString(process.pid()));
        try {
            Path program = folder.resolve("exe");
            String name = Files.isReadable(program)
                    ? String.valueOf(Files.readSymbolicLink(program).getFileName())
                    : Files.readString(folder.resolve("comm"), ISO_8859_1).strip();
            // Debian's is slurmstepd-wlm, and an upgrade adds " (deleted)".
            return name.split("[-. ]", -1)[0];
        } catch (IOException e) {
            return "";
        }
    }
}
