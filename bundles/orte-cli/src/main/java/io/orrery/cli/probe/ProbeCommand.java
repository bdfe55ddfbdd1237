package io.orrery.cli.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.base.ProblemException;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Parameters;
import io.orrery.cli.options.Usage;
import io.orrery.cli.output.Json;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.linux.process.ThisProcess;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Scope;
import io.orrery.rank.Rank;
import io.orrery.rank.Ranks;
import io.orrery.support.Ranges;
import io.orrery.topo.Level;
import io.orrery.topo.Locality;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code orrery probe}: run as a rank under any launcher, it shows whether wire-up works there. */
@Component(property = Command.NAME + "=probe")
public final class ProbeCommand implements Command {
    private static final String KEY = "orrery.probe";

    static final class Request {
        final Parameters parameters = new Parameters();
        int bytes = 1024;
        boolean json;
    }

    private final Ranks ranks;

    @Activate
    public ProbeCommand(@Reference Ranks ranks) {
        this.ranks = ranks;
    }

    public static OptionTable<Request> options() {
        return new OptionTable<>(
                Usage.of(
                        "orrery probe",
                        "",
                        "As a rank under any launcher: exchange data with all peers, and verify it",
                        "",
                        "orrery run -n 2 orrery probe",
                        "srun --mpi=pmi2 -N 2 orrery probe --json --bytes 100000"),
                List.of(
                        Option.of(
                                "--bytes N",
                                "How much each rank sends. Default: 1024",
                                (request, words) ->
                                        request.bytes = Option.number(words.get(0), 0, Rank.MAX_VALUE_BYTES)),
                        Option.of(
                                "--json", "Print JSON, a line for each rank", (request, words) -> request.json = true),
                        Option.of(
                                "--mca NAME VALUE",
                                "Set a variable",
                                (request, words) -> request.parameters.set(words.get(0), words.get(1)))));
    }

    @Override
    public int execute(Invocation invocation) {
        var request = new Request();
        options().parseAll(invocation, request, 0, 0);
        try (Rank rank = ranks.join(request.parameters.values(), invocation.environment(), invocation::warn)) {
            return probe(rank, request, invocation);
        }
    }

    private static int probe(Rank rank, Request request, Invocation invocation) {
        boolean movesData = rank.can(Connection.Ability.DATA);
        rank.put(movesData ? Scope.GLOBAL : Scope.INTERNAL, KEY, dataOf(rank.rank(), request.bytes));
        rank.fence();
        var intact = new BitSet();
        int[] masks = new int[rank.size()];
        for (int peer = 0; peer < rank.size(); peer++) {
            intact.set(
                    peer,
                    (movesData || peer == rank.rank())
                            && Arrays.equals(rank.get(peer, KEY).orElse(null), dataOf(peer, request.bytes)));
            masks[peer] = rank.locality(peer).mask();
        }
        if (request.json) {
            // In one write, so that a launcher that splices output cannot cut the line.
            var line = new ByteArrayOutputStream();
            Json.write(line, json -> {
                json.writeStringField("component", rank.component());
                json.writeNumberField("rank", rank.rank());
                json.writeNumberField("size", rank.size());
                json.writeStringField("host", ThisProcess.hostName());
                json.writeNumberField("verified", intact.cardinality());
                json.writeFieldName("locality");
                json.writeArray(masks, 0, masks.length);
            });
            invocation.print(line.toString(UTF_8));
        } else {
            invocation.print("rank " + rank.rank() + " of " + rank.size() + " on " + ThisProcess.hostName()
                    + " through " + rank.component() + ": verified " + intact.cardinality() + describe(masks) + "\n");
        }
        // No rank leaves while another may still need its launcher's server.
        rank.fence();
        if (intact.cardinality() < rank.size()) {
            intact.flip(0, rank.size());
            throw new ProblemException(
                    "rank " + rank.rank() + " did not get the data of rank " + Ranges.format(intact),
                    movesData
                            ? "it was missing or damaged"
                            : "the component " + rank.component() + " has barriers only",
                    movesData ? "give all ranks the same --bytes, or try another component with --mca pmix" : "");
        }
        return 0;
    }

    private static byte[] dataOf(int rank, int size) {
        byte[] data = new byte[size];
        new Random(rank).nextBytes(data);
        return data;
    }

    /** Groups the peers by the closest thing that they share with this rank. */
    private static String describe(int[] masks) {
        var groups = new LinkedHashMap<String, BitSet>();
        for (int peer = 0; peer < masks.length; peer++) {
            var locality = new Locality(masks[peer]);
            if (masks[peer] != Locality.ALL_LOCAL.mask()) {
                String shared = Stream.of(Level.values())
                        .filter(level -> level != Level.BOARD && locality.shares(level))
                        .reduce((wider, closer) -> closer)
                        .map(Level::keyword)
                        .orElse("node");
                groups.computeIfAbsent(locality.sharesNode() ? "same " + shared : "other nodes", first -> new BitSet())
                        .set(peer);
            }
        }
        return groups.entrySet().stream()
                .map(group -> "; " + group.getKey() + ": " + Ranges.format(group.getValue()))
                .collect(Collectors.joining());
    }
}
