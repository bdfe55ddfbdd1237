package io.orrery.wireup.pmi;

import io.orrery.pmi.PmiException;
import io.orrery.pmi.PmiFormat;
import io.orrery.pmi.PmiMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The commands of PMI-2 after init. */
final class Pmi2 {
    private Pmi2() {}

    static List<Effect> handle(int rank, PmiMessage request, SharedState state) throws PmiException {
        String command = request.command();
        return switch (command) {
            case "fullinit" -> List.of(welcome(rank, request, state));
            case "job-getid" -> List.of(reply(rank, request, 0, "jobid", state.jobName));
            case "info-getjobattr" -> List.of(found(rank, request, state.jobAttribute(request.require("key"))));
            case "info-getnodeattr" -> {
                String key = request.require("key");
                String value = state.nodeAttributes.get(key);
                if (value == null && request.optional("wait").equalsIgnoreCase("true")) {
                    state.awaitedAttribute.put(rank, key);
                    yield List.of();
                }
                yield List.of(found(rank, request, value));
            }
            case "info-putnodeattr" -> putNodeAttribute(rank, request, state);
            case "kvs-put" -> {
                state.keys.put(request.require("key"), request.require("value"));
                yield List.of(reply(rank, request, 0));
            }
            case "kvs-get" -> state.get(request.require("key"), value -> found(rank, request, value));
            case "kvs-fence" -> {
                state.inBarrier.put(rank, reply(rank, request, 0));
                yield List.of();
            }
            case "finalize" -> List.of(new Effect.Finalized(rank), reply(rank, request, 0));
            case "abort" ->
                List.of(new Effect.Abort(
                        rank,
                        request.optional("exitcode").isEmpty() ? 1 : request.requireInt("exitcode"),
                        request.optional("msg")));
            case "name-publish" ->
                Dynamics.publish(request.require("name"), request.require("port"), new Result(rank, request, 0));
            case "name-unpublish" -> Dynamics.unpublish(request.require("name"), new Result(rank, request, 0));
            case "name-lookup" -> Dynamics.lookUp(request.require("name"), new Result(rank, request, 0));
            case "job-connect", "job-disconnect" ->
                List.of(reply(rank, request, 1, "errmsg", "Orrery does not serve " + command));
            case "spawn" -> spawn(rank, request);
            default -> throw new PmiException(PmiException.quote(command) + " is not a PMI-2 command");
        };
    }

    private static Effect.Reply welcome(int rank, PmiMessage request, SharedState state) {
        Effect.Reply reply = reply(
                rank,
                request,
                0,
                "pmi-version",
                2,
                "pmi-subversion",
                0,
                "rank",
                rank,
                "size",
                state.map.size(),
                "appnum",
                state.map.programOf(rank),
                "debugged",
                "FALSE",
                "pmiverbose",
                "FALSE");
        if (!state.parentName.isEmpty()) {
            reply.message().fields().put("spawner-jobid", state.parentName);
        }
        return reply;
    }

    private static List<Effect> spawn(int rank, PmiMessage request) throws PmiException {
        var programs = new ArrayList<Dynamics.Spawned>();
        Dynamics.requireFewPrograms(request.requireInt("ncmds"));
        for (int number = 1; number <= request.requireInt("ncmds"); number++) {
            String its = number + ".";
            var command = new ArrayList<>(List.of(request.require(its + "subcmd")));
            command.addAll(Dynamics.numbered(request, its + "argc", its + "argv", 0));
            programs.add(Dynamics.program(
                    command,
                    request.requireInt(its + "maxprocs"),
                    Dynamics.pairs(request, its + "infokeycount", its + "infokey", its + "infoval")));
        }
        return Dynamics.spawn(
                programs,
                Dynamics.pairs(request, "preputcount", "ppkey", "ppval"),
                new Result(
                        rank,
                        request,
                        programs.stream()
                                .mapToInt(each -> each.program().ranks())
                                .sum()));
    }

    /** A spawn is answered with a code for each of so many ranks. */
    private record Result(int rank, PmiMessage request, int spawned) implements Dynamics.Replies {
        @Override
        public Effect.Reply done(String value) {
            return switch (request.command()) {
                case "spawn" ->
                    reply(
                            rank,
                            request,
                            0,
                            "jobid",
                            value,
                            "errcodes",
                            String.join(",", Collections.nCopies(spawned, "0")));
                // Slurm's client reads the value, and MPICH's the port.
                case "name-lookup" -> reply(rank, request, 0, "found", "TRUE", "value", value, "port", value);
                default -> reply(rank, request, 0);
            };
        }

        @Override
        public Effect.Reply failed(String reason) {
            return reply(rank, request, 1, "errmsg", reason);
        }
    }

    private static List<Effect> putNodeAttribute(int rank, PmiMessage request, SharedState state) throws PmiException {
        String key = request.require("key");
        String value = request.require("value");
        state.nodeAttributes.put(key, value);
        var effects = new ArrayList<Effect>(List.of(reply(rank, request, 0)));
        for (Map.Entry<Integer, String> waiter : state.awaitedAttribute.entrySet()) {
            if (waiter.getValue().equals(key)) {
                effects.add(found(waiter.getKey(), PmiMessage.of("info-getnodeattr"), value));
            }
        }
        state.awaitedAttribute.values().removeIf(key::equals);
        return effects;
    }

    private static Effect.Reply found(int rank, PmiMessage request, @Nullable String value) {
        return value == null
                ? reply(rank, request, 0, "found", "FALSE")
                : reply(rank, request, 0, "found", "TRUE", "value", value);
    }

    private static Effect.Reply reply(int rank, PmiMessage request, int code, Object... fields) {
        PmiMessage message = PmiMessage.of(request.command() + "-response", fields);
        // A threaded client matches replies to requests by this field.
        if (request.fields().containsKey("thrid")) {
            message.fields().put("thrid", request.optional("thrid"));
        }
        message.fields().put("rc", Integer.toString(code));
        return new Effect.Reply(rank, PmiFormat.V2, message);
    }
}
