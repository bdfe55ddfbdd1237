package io.orrery.wireup.pmi;

import io.orrery.pmi.PmiException;
import io.orrery.pmi.PmiFormat;
import io.orrery.pmi.PmiMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The commands of PMI-1 after init. */
final class Pmi1 {
    private static final int MAX_NAME_BYTES = 256;

    /** What the messages of a spawn have said so far. MPICH 5 has the pairs in the first alone. */
    record PartialSpawn(List<Dynamics.Spawned> programs, Map<String, String> pairs) {}

    private Pmi1() {}

    static List<Effect> handle(int rank, PmiMessage request, SharedState state) throws PmiException {
        return switch (request.command()) {
            case "get_maxes" ->
                List.of(reply(
                        rank,
                        "maxes",
                        "rc",
                        0,
                        "kvsname_max",
                        MAX_NAME_BYTES,
                        "keylen_max",
                        KeyValueSpace.MAX_KEY_BYTES,
                        "vallen_max",
                        KeyValueSpace.MAX_VALUE_BYTES));
            case "get_appnum" -> List.of(reply(rank, "appnum", "rc", 0, "appnum", state.map.programOf(rank)));
            case "get_my_kvsname" -> List.of(reply(rank, "my_kvsname", "rc", 0, "kvsname", state.jobName));
            case "get_universe_size" -> List.of(reply(rank, "universe_size", "rc", 0, "size", state.universeSize));
            case "put" -> {
                state.keys.put(request.require("key"), request.require("value"));
                yield List.of(reply(rank, "put_result", "rc", 0, "msg", "success"));
            }
            case "get" ->
                state.get(
                        request.require("key"),
                        value -> value == null
                                ? reply(rank, "get_result", "rc", -1, "msg", "key_not_found", "value", "unknown")
                                : reply(rank, "get_result", "rc", 0, "msg", "success", "value", value));
            case "barrier_in" -> {
                state.inBarrier.put(rank, reply(rank, "barrier_out"));
                yield List.of();
            }
            case "finalize" -> List.of(new Effect.Finalized(rank), reply(rank, "finalize_ack"));
            case "abort" ->
                List.of(new Effect.Abort(
                        rank,
                        request.requireInt("exitcode"),
                        request.optional("message").replace("\\ ", " ")));
            case "publish_name" ->
                Dynamics.publish(
                        request.require("service"), request.require("port"), new Result(rank, "publish_result"));
            case "unpublish_name" ->
                Dynamics.unpublish(request.require("service"), new Result(rank, "unpublish_result"));
            case "lookup_name" -> Dynamics.lookUp(request.require("service"), new Result(rank, "lookup_result"));
            case "spawn" -> spawn(rank, request, state);
            default -> throw new PmiException(PmiException.quote(request.command()) + " is not a PMI-1 command");
        };
    }

    /** Each program comes in a message of its own, and only the last is answered. */
    private static List<Effect> spawn(int rank, PmiMessage request, SharedState state) throws PmiException {
        var command = new ArrayList<>(List.of(request.require("execname")));
        command.addAll(Dynamics.numbered(request, "argcnt", "arg", 1));
        PartialSpawn spawn = state.partialSpawns.computeIfAbsent(
                rank, first -> new PartialSpawn(new ArrayList<>(), new HashMap<>()));
        spawn.pairs().putAll(Dynamics.pairs(request, "preput_num", "preput_key_", "preput_val_"));
        List<Dynamics.Spawned> programs = spawn.programs();
        programs.add(Dynamics.program(
                command, request.requireInt("nprocs"), Dynamics.pairs(request, "info_num", "info_key_", "info_val_")));
        Dynamics.requireFewPrograms(request.requireInt("totspawns"));
        if (programs.size() < request.requireInt("totspawns")) {
            return List.of();
        }
        state.partialSpawns.remove(rank);
        return Dynamics.spawn(programs, spawn.pairs(), new Result(rank, "spawn_result"));
    }

    private record Result(int rank, String command) implements Dynamics.Replies {
        @Override
        public Effect.Reply done(String value) {
            return command.equals("lookup_result")
                    ? reply(rank, command, "rc", 0, "info", "ok", "port", value)
                    : reply(rank, command, "rc", 0, "info", "ok");
        }

        @Override
        public Effect.Reply failed(String reason) {
            return reply(
                    rank,
                    command,
                    "rc",
                    1,
                    "msg",
                    reason.substring(0, Math.min(reason.length(), MAX_NAME_BYTES))
                            .replaceAll("\\W+", "_"));
        }
    }

    static Effect.Reply reply(int rank, String command, Object... fields) {
        return new Effect.Reply(rank, PmiFormat.V1, PmiMessage.of(command, fields));
    }
}
