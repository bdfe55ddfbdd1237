package io.orrery.wireup.pmi;

import io.orrery.base.Problem;
import io.orrery.pmi.PmiFormat;
import io.orrery.pmi.PmiMessage;
import io.orrery.wireup.Universe;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the {@link PmiServer} wants done. */
sealed interface Effect {
    record Reply(int rank, PmiFormat format, PmiMessage message) implements Effect {}

    record Joined(int rank) implements Effect {}

    record Finalized(int rank) implements Effect {}

    record Abort(int rank, int status, String message) implements Effect {}

    record Fail(Problem problem) implements Effect {}

    /** All ranks here are in the barrier. Share this {@link PairBlock} of what they have put with the other nodes. */
    record Exchange(ByteBuffer puts) implements Effect {}

    record Send(int node, PmiMessage message) implements Effect {}

    /** Answer with the path of the node's hwloc XML, or with null. */
    record ShareTopology(Function<@Nullable String, Effect> answer) implements Effect {}

    /** Ask the rest of the virtual machine, and then reply. */
    record Consult(Function<Universe, CompletableFuture<Reply>> question) implements Effect {}
}
