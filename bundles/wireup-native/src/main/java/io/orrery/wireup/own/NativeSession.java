package io.orrery.wireup.own;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.pmi.NativeMessage;
import io.orrery.pmi.PmiException;
import io.orrery.support.Ranges;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Wait;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One job's Java ranks on this node: their connections, and which part answers each request. */
final class NativeSession implements Wireup.Session {
    private final WireupJob job;
    private final String address;
    private final CommitStore store;
    private final FenceTable fences;

    NativeSession(WireupJob job) {
        this.job = job;
        store = new CommitStore(job);
        fences = new FenceTable(job, store);

        address = job.listen(Client::new);
    }

    @Override
    public void prepare(RankSetup rank) {
        fences.onStarting(rank.rank());
        store.onStarting(rank.rank());
        rank.set("ORRERY_SERVER", address);
        rank.set("ORRERY_ID", job.name() + "." + rank.rank());
    }

    @Override
    public void onMessage(int node, byte[] bytes) {
        store.onMessage(node, bytes);
    }

    @Override
    public List<Wait> waits() {
        return fences.waits();
    }

    @Override
    public void ended(int rank) {
        fences.onEnded(rank);
        store.onEnded(rank);
    }

    @Override
    public void close() {}

    private void countMemory(int bytes) {
        if (bytes >= 0) {
            job.holdMemory(bytes);
        } else {
            job.releaseMemory(-bytes);
        }
    }

    private NativeMessage identity(int rank) {
        JobMap map = job.map();
        int program = map.programOf(rank);
        int leader = map.programSizes().subList(0, program).stream()
                .mapToInt(size -> size)
                .sum();
        List<Integer> neighbours = IntStream.of(map.ranksOn(job.node())).boxed().toList();
        var numbers = new ArrayList<>(List.of(rank, map.size(), program, map.universeSize()));
        numbers.addAll(neighbours);
        String allCpus =
                neighbours.stream().map(peer -> job.cpusOf(peer).toString()).collect(Collectors.joining(":"));
        Stream<Object> texts = Stream.of(
                job.name(),
                "pmix.grank",
                rank,
                "pmix.apprank",
                rank - leader,
                "pmix.aldr",
                leader,
                "pmix.offset",
                0,
                "pmix.node.size",
                neighbours.size(),
                "pmix.max.size",
                map.universeSize(),
                "pmix.cpuset",
                job.cpusOf(rank),
                "pmix.lcpus",
                allCpus);
        return new NativeMessage(
                NativeMessage.DONE, 0, numbers, texts.map(String::valueOf).toList(), List.of());
    }

    /** One connection, which first says whose it is. */
    private final class Client implements Consumer<byte[]> {
        private final RankSetup.Socket socket;
        private final NativeMessage.Reader reader = new NativeMessage.Reader(NativeSession.this::countMemory);
        private int rank = -1;
        private boolean broken;

        Client(RankSetup.Socket socket) {
            this.socket = socket;
        }

        @Override
        public void accept(byte[] bytes) {
            try {
                for (NativeMessage request : broken ? List.<NativeMessage>of() : reader.feed(bytes, bytes.length)) {
                    int tag = request.tag();
                    handle(
                            request,
                            reply -> reply.withTag(tag).encodeSharingBlobs().forEach(socket::send));
                }
            } catch (ProblemException e) {
                broken = true;
                throw e;
            } catch (PmiException | IndexOutOfBoundsException e) {
                broken = true;
                String host = job.map().nodes().get(job.node());
                job.fail(new Problem(
                        (rank < 0 ? "a process on " + host : Headline.RANK_FAILED.with(rank, host))
                                + " sent a bad message",
                        String.valueOf(e.getMessage()),
                        "check that only Orrery's rank library connects to ORRERY_SERVER"));
            }
        }

        private void handle(NativeMessage request, Consumer<NativeMessage> reply) {
            switch (rank < 0 ? NativeMessage.HELLO : request.kind()) {
                case NativeMessage.HELLO -> reply.accept(hello(request.texts().get(0)));
                case NativeMessage.FENCE ->
                    fences.enter(
                            rank,
                            BitSet.valueOf(request.blobs().get(0)),
                            request.blobs().get(1),
                            request.numbers().get(0) != 0,
                            reply);
                case NativeMessage.FETCH ->
                    store.fetch(request.numbers().get(0), request.numbers().get(1), reply);
                case NativeMessage.PUBLISH, NativeMessage.LOOKUP, NativeMessage.UNPUBLISH ->
                    NameService.ask(job.universe(), request, reply);
                case NativeMessage.ABORT -> {
                    job.abort(rank, request.numbers().get(0), request.texts().get(0));
                    reply.accept(NodeMessages.DONE);
                }
                case NativeMessage.FINALIZE -> {
                    job.finalized(rank);
                    reply.accept(NodeMessages.DONE);
                }
                default ->
                    reply.accept(
                            NodeMessages.refusal("this release does not know the request '" + request.kind() + "'"));
            }
        }

        private NativeMessage hello(String id) {
            String number =
                    id.startsWith(job.name() + ".") ? id.substring(job.name().length() + 1) : "";
            if (!Ranges.isNumber(number, 9)
                    || Integer.parseInt(number) >= job.map().size()
                    || job.map().nodeOf(Integer.parseInt(number)) != job.node()) {
                return NodeMessages.refusal("ORRERY_ID is '" + id + "', which is no rank of this job on this node");
            }
            rank = Integer.parseInt(number);
            job.joined(rank);
            return identity(rank);
        }
    }
}
