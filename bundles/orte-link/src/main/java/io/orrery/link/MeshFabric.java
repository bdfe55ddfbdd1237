package io.orrery.link;

import io.orrery.base.Problem;
import io.orrery.daemon.Fabric;
import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.link.collectives.Algorithm;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.collectives.Mesh;
import io.orrery.link.collectives.Signature;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.protocol.Launch;
import io.orrery.protocol.wire.Wire;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gives each job on this node its collectives, and messages to its other nodes. */
final class MeshFabric implements Fabric {
    private final EventLoop loop;
    private final Mesh<Wire.Payload> mesh;
    private final Selector selector;
    private final JobFailures failures;
    private final Map<Integer, Receiver> receivers = new ConcurrentHashMap<>();

    MeshFabric(EventLoop loop, Mesh<Wire.Payload> mesh, Selector selector, JobFailures failures) {
        this.loop = loop;
        this.failures = failures;
        this.mesh = mesh;
        this.selector = selector;
    }

    void onDirect(Envelope.Direct<Wire.Payload> direct) {
        Receiver receiver = receivers.get(direct.job());
        if (receiver != null) {
            receiver.onMessage(
                    direct.fromNode(), direct.channel(), direct.bytes().array());
        }
    }

    @Override
    public Peers open(int job, Launch launch, Receiver receiver) {
        Selection<Grpcomm> selection = selector.select(Grpcomm.FRAMEWORK, launch.settings());
        receivers.put(job, receiver);
        return new JobPeers(job, launch, selection);
    }

    private final class JobPeers implements Peers {
        private final int job;
        private final Launch launch;
        private final Selection<Grpcomm> selection;

        JobPeers(int job, Launch launch, Selection<Grpcomm> selection) {
            this.job = job;
            this.launch = launch;
            this.selection = selection;
        }

        @Override
        public void allgather(
                String channel,
                BitSet ranks,
                byte[] contribution,
                Consumer<List<byte[]>> done,
                Consumer<Problem> failed) {
            Stream<Integer> daemons = ranks.isEmpty()
                    ? launch.daemons().stream()
                    : ranks.stream()
                            .mapToObj(rank -> launch.daemons().get(launch.map().nodeOf(rank)));
            List<Algorithm> algorithms = selection.winners().stream()
                    .map(lease -> new Algorithm(lease, ThisProcess.hostName(), trace -> failures.log(job, trace)))
                    .toList();
            mesh.collectives()
                    .allgather(
                            new Signature(job, channel, (BitSet) ranks.clone()),
                            daemons.distinct().sorted().toList(),
                            algorithms,
                            contribution,
                            all -> done.accept(all.stream()
                                    .sorted(Comparator.comparingInt(Contribution::daemon))
                                    .map(given -> given.bytes().array())
                                    .toList()),
                            failed);
        }

        @Override
        public void send(int node, String channel, byte[] message) {
            mesh.sendDirect(
                    launch.daemons().get(node),
                    new Envelope.Direct<>(job, launch.node(), channel, ByteBuffer.wrap(message)));
        }

        @Override
        public List<Lease<Grpcomm>> components() {
            return selection.winners();
        }

        @Override
        public void close() {
            receivers.remove(job);
            loop.execute(() -> mesh.collectives().forget(job));
            selection.close();
        }
    }
}
