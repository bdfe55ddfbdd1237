package io.orrery.wireup.pals;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.wireup.JobMap;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The file from which libpals learns a job's layout: C structures in the machine's byte order, with 64-bit alignment. A
 * header gives each section's element size, offset and count. The sections are network profiles, commands, ranks
 * ("PEs"), nodes and NICs. The first and the last stay empty, as Flux leaves them: the libraries then go by {@code SLINGSHOT_*}.
 */
final class Apinfo {
    /** The versions differ only in sizes. Version 5's header ends with three more fields, for which 0 means absent. */
    enum Version {
        V1(1, 136, 52, 48),
        V5(5, 160, 36, 112);

        private final int number;
        private final int headerBytes;
        private final int profileBytes;
        private final int nicBytes;

        Version(int number, int headerBytes, int profileBytes, int nicBytes) {
            this.number = number;
            this.headerBytes = headerBytes;
            this.profileBytes = profileBytes;
            this.nicBytes = nicBytes;
        }
    }

    private static final int COMMAND_BYTES = 3 * Integer.BYTES;
    private static final int RANK_BYTES = 3 * Integer.BYTES;
    private static final int HOST_NAME_BYTES = 64;
    private static final int NODE_BYTES = Integer.BYTES + HOST_NAME_BYTES;
    private static final Pattern NID = Pattern.compile("nid0*(\\d{1,9})(?!\\d)");
    private static final int NO_NID = -1;

    private record Section(int elementBytes, int count) {
        int bytes() {
            return elementBytes * count;
        }
    }

    private Apinfo() {}

    /** @throws ProblemException if a node's name does not fit */
    static byte[] encode(Version version, JobMap map, List<String> hostNames, int cpusPerRank) {
        List<Section> sections = List.of(
                new Section(version.profileBytes, 0),
                new Section(COMMAND_BYTES, map.programSizes().size()),
                new Section(RANK_BYTES, map.size()),
                new Section(NODE_BYTES, map.nodes().size()),
                new Section(version.nicBytes, 0));
        ByteBuffer file = ByteBuffer.allocate(version.headerBytes
                        + sections.stream().mapToInt(Section::bytes).sum())
                .order(ByteOrder.nativeOrder());
        putHeader(file, version, sections);
        putCommands(file, map, cpusPerRank);
        for (int rank = 0; rank < map.size(); rank++) {
            file.putInt(map.localRank(rank)).putInt(map.programOf(rank)).putInt(map.nodeOf(rank));
        }
        for (String node : hostNames) {
            file.putInt(nidOf(node)).put(hostNameField(node));
        }
        return file.array();
    }

    /** Each int is followed by four bytes of padding. */
    private static void putHeader(ByteBuffer file, Version version, List<Section> sections) {
        file.putInt(version.number).putInt(0).putLong(file.capacity());
        long offset = version.headerBytes;
        for (Section section : sections) {
            file.putLong(section.elementBytes())
                    .putLong(offset)
                    .putInt(section.count())
                    .putInt(0);
            offset += section.bytes();
        }
        file.position(version.headerBytes);
    }

    private static void putCommands(ByteBuffer file, JobMap map, int cpusPerRank) {
        int first = 0;
        for (int size : map.programSizes()) {
            int[] onNode = new int[map.nodes().size()];
            int mostOnANode = 0;
            for (int rank = first; rank < first + size; rank++) {
                mostOnANode = Math.max(mostOnANode, ++onNode[map.nodeOf(rank)]);
            }
            file.putInt(size).putInt(mostOnANode).putInt(cpusPerRank);
            first += size;
        }
    }

    /** Returns the number in a name such as nid001234, as Slurm does. */
    private static int nidOf(String node) {
        Matcher nid = NID.matcher(node);
        return nid.lookingAt() ? Integer.parseInt(nid.group(1)) : NO_NID;
    }

    private static byte[] hostNameField(String node) {
        byte[] name = RawText.encode(node);
        if (name.length >= HOST_NAME_BYTES) {
            throw new ProblemException(
                    "the name " + node + " is too long for Cray MPICH",
                    "it has " + name.length + " bytes, and libpals takes " + (HOST_NAME_BYTES - 1),
                    "name the host without its domain, or set wireup_pals_enable=0");
        }
        return Arrays.copyOf(name, HOST_NAME_BYTES);
    }
}
