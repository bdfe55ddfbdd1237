package io.orrery.wireup.pals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** One job's spool directory on this node, and the variables that lead its ranks there. */
final class PalsSession implements Wireup.Session {
    private final JobMap map;
    private final Map<String, String> common = new LinkedHashMap<>();

    /** This may block. */
    PalsSession(WireupJob job, byte[] apinfo) {
        map = job.map();
        // Cray's PMI writes files of its own there.
        Path spool = job.directory().resolve("pals");
        Path file = spool.resolve("apinfo");
        try {
            Files.createDirectory(spool, permissions("rwx------"));
            Files.write(Files.createFile(file, permissions("rw-------")), apinfo);
        } catch (IOException e) {
            throw new ProblemException(
                    Headline.CANNOT_WRITE.with("Cray MPICH's description of the job on "
                            + map.nodes().get(job.node())),
                    e instanceof NoSuchFileException
                            ? "the job has no session directory"
                            : String.valueOf(e.getMessage()),
                    "leave orte_create_session_dirs on and give TMPDIR room, or set wireup_pals_enable=0");
        }
        String id = numberFrom(job.name());
        common.put("PALS_APID", id);
        common.put("PALS_APINFO", RawText.of(file));
        common.put("PALS_SPOOL_DIR", RawText.of(spool));
        common.put("PALS_NODEID", Integer.toString(job.node()));
        common.put("PMI_JOBID", id);
        common.put("PMI_UNIVERSE_SIZE", Integer.toString(map.size()));
        common.put("PMI_SHARED_SECRET", numberFrom(job.secret()));
        portsOf(job).ifPresent(ports -> common.put("PMI_CONTROL_PORT", ports));
    }

    private static FileAttribute<?> permissions(String letters) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(letters));
    }

    /** Returns a positive number in decimal. It is a hash, because Cray's PMI may send it in the clear, and the job's secret guards more than this. */
    private static String numberFrom(String text) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(("pals " + text).getBytes(UTF_8));
            return Long.toString(Math.max(1, ByteBuffer.wrap(digest).getLong() >>> 1));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }

    private static Optional<String> portsOf(WireupJob job) {
        try {
            return Optional.of(job.ports().stream().map(String::valueOf).collect(Collectors.joining(",")));
        } catch (ProblemException noneLeft) {
            if (job.map().nodes().size() > 1) {
                throw noneLeft;
            }
            // A job on one node needs no port, and a sweep may run more such jobs at once than there are ports.
            return Optional.empty();
        }
    }

    /** Orrery itself sets PMI_RANK, PMI_SIZE, PMI_LOCAL_RANK and PMI_LOCAL_SIZE. */
    @Override
    public void prepare(RankSetup rank) {
        common.forEach(rank::set);
        rank.set("PALS_RANKID", Integer.toString(rank.rank()));
        rank.set("PALS_LOCAL_RANKID", Integer.toString(map.localRank(rank.rank())));
    }

    /** The job's directory goes, and the spool directory with it. */
    @Override
    public void close() {}
}
