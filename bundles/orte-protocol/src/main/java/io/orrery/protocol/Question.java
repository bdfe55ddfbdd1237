package io.orrery.protocol;

import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.base.Problem;
import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a wire-up component asks of the head. The methods of {@link Universe} say what each means. */
public sealed interface Question {
    record Spawn(List<Program> programs, List<Map<String, String>> info, Map<String, String> handover, boolean mustJoin)
            implements Question {}

    record Publish(String name, ByteBuffer value, boolean once) implements Question {}

    record Lookup(String name, Duration patience) implements Question {}

    record Unpublish(String name) implements Question {}

    record Describe(String job) implements Question {}

    /** As {@link WireupJob#print}. */
    record Print(int rank, Output.Channel channel, String text, String topic) implements Question {}

    record Signal(String job, BitSet ranks, int signal) implements Question {}

    /** The answer has four bytes for each rank. */
    record ProcessIds(String job) implements Question {}

    record Meet(String tag, Map<String, BitSet> ranks, Set<String> represented, ByteBuffer contribution)
            implements Question {}

    /** An allgather of a job that survives deaths. Only the head knows for certain which nodes need not be waited for. */
    record Allgather(String channel, BitSet ranks, ByteBuffer contribution) implements Question {}

    record Send(String job, int node, String channel, ByteBuffer message) implements Question {}

    /** The reply to any of them. */
    record Answer(Optional<Problem> failure, List<byte[]> values, Optional<Universe.OtherJob> job) {
        public static Answer of(List<byte[]> values) {
            return new Answer(Optional.empty(), values, Optional.empty());
        }

        public static Answer of(Universe.OtherJob job) {
            return new Answer(Optional.empty(), List.of(), Optional.of(job));
        }

        public static Answer of(Problem failure) {
            return new Answer(Optional.of(failure), List.of(), Optional.empty());
        }
    }
}
