package io.orrery.node.stacks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.linux.process.ProcessFacts;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The process of a rank whose stack tells most, as /proc shows it. A rank is often a script around its program. */
record RankTarget(int pid) {
    private static final Set<String> WRAPPERS =
            Set.of("sh", "bash", "dash", "ash", "busybox", "ksh", "zsh", "csh", "tcsh", "time", "timeout", "xterm");

    static Map<Integer, List<Integer>> childrenByParent() {
        return ProcessFacts.all().stream()
                .filter(process -> !process.state().equals("Z"))
                .collect(Collectors.groupingBy(
                        ProcessFacts::parent, Collectors.mapping(ProcessFacts::pid, Collectors.toList())));
    }

    /** Prefers the topmost process that has loaded MPI or Java, and then the topmost that is no mere wrapper. */
    static RankTarget within(int rankPid, Map<Integer, List<Integer>> children) {
        var family = new ArrayList<>(List.of(new RankTarget(rankPid)));
        for (int i = 0; i < family.size(); i++) {
            children.getOrDefault(family.get(i).pid, List.of()).stream()
                    .map(RankTarget::new)
                    .filter(child -> !family.contains(child))
                    .forEachOrdered(family::add);
        }
        return family.stream()
                .filter(process -> process.hasLoaded("/libmpi") || process.isJava())
                .findFirst()
                .or(() -> family.stream()
                        .filter(process -> !WRAPPERS.contains(process.program()))
                        .findFirst())
                .orElse(family.get(0));
    }

    boolean isJava() {
        return program().equals("java") && hasLoaded("/server/libjvm.so");
    }

    private boolean hasLoaded(String library) {
        return read("/proc/" + pid + "/maps").contains(library);
    }

    private String program() {
        try {
            return String.valueOf(
                    Files.readSymbolicLink(Path.of("/proc/" + pid + "/exe")).getFileName());
        } catch (IOException e) {
            return "";
        }
    }

    boolean hasEnded() {
        return status("State").matches("|[ZX].*");
    }

    boolean isStopped() {
        return status("State").startsWith("T");
    }

    boolean isTraced() {
        return !status("TracerPid").matches("0?");
    }

    boolean catches(int signal) {
        return new BigInteger("0" + status("SigCgt"), 16).testBit(signal - 1);
    }

    /** Returns the pid that it knows itself by, which differs in a container. */
    String ownPid() {
        String pids = status("NSpid");
        return pids.isEmpty() ? Integer.toString(pid) : pids.substring(pids.lastIndexOf('\t') + 1);
    }

    private String status(String field) {
        return read("/proc/" + pid + "/status")
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1).strip())
                .findFirst()
                .orElse("");
    }

    /** Returns nothing of a file that is missing, as those of a process that has ended are. */
    static String read(String file) {
        try (var in = new FileInputStream(file)) {
            var bytes = new ByteArrayOutputStream();
            in.transferTo(bytes);
            return bytes.toString(ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
