package io.orrery.link.collectives;

import io.orrery.base.Problem;
import io.orrery.grpcomm.Contribution;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A message on its way through the tree.
 *
 * @param xcast whether its receiver relays it, so that all daemons get it
 * @param <P> what the daemons say besides collectives and losses
 */
public record Envelope<P>(int from, int to, boolean xcast, Body<P> body) {
    @SuppressWarnings("UnusedTypeParameter") // It ties a payload's type to its envelope's.
    public sealed interface Body<P> {}

    /**
     * One step of an allgather.
     *
     * @param count how many collectives of this signature came before
     * @param sequence how many steps of this collective its sender has sent its receiver before
     */
    public record Gather<P>(
            Signature signature,
            long count,
            String algorithm,
            int round,
            int sequence,
            List<Contribution> contributions)
            implements Body<P> {}

    /** From a wire-up component on one node of a job to its peer on another. The buffer wraps a whole array. */
    public record Direct<P>(int job, int fromNode, String channel, ByteBuffer bytes) implements Body<P> {}

    /** A daemon is gone, and so are all below it. */
    public record Lost<P>(int daemon, Problem problem) implements Body<P> {}

    public record Payload<P>(P payload) implements Body<P> {}
}
