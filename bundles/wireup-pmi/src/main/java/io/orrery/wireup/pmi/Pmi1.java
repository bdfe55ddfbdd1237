package io.orrery.wireup.pmi;

import io.orrery.pmi.PmiException;
import io.orrery.pmi.PmiFormat;
import io.orrery.pmi.PmiMessage;
import java.util.List;

/** The commands of PMI-1 after init. */
final class Pmi1 {
    private static final int MAX_NAME_BYTES = 256;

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
            case "get_universe_size" ->
                List.of(reply(rank, "universe_size", "rc", 0, "size", state.map.universeSize()));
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
            case "publish_name", "unpublish_name", "lookup_name" ->
                List.of(reply(rank, request.command().replace("_name", "_result"), "rc", 1, "msg", "no_name_service"));
            case "spawn" -> throw SharedState.unsupported(rank, "MPI_Comm_spawn");
            default -> throw new PmiException(PmiException.quote(request.command()) + " is not a PMI-1 command");
        };
    }

    static Effect.Reply reply(int rank, String command, Object... fields) {
        return new Effect.Reply(rank, PmiFormat.V1, PmiMessage.of(command, fields));
    }
}
