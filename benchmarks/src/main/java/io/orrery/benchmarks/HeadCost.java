package io.orrery.benchmarks;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Hosts;
import io.orrery.api.Inspection;
import io.orrery.api.JobComponent;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.daemon.Fabric;
import io.orrery.daemon.Network;
import io.orrery.daemon.NodeFactory;
import io.orrery.head.campaign.Campaign;
import io.orrery.head.campaign.CampaignSetup;
import io.orrery.head.dvm.Dispatcher;
import io.orrery.head.nodes.DaemonSource;
import io.orrery.head.nodes.Site;
import io.orrery.head.run.HeadPlatform;
import io.orrery.head.settings.HostLists;
import io.orrery.head.settings.LocalNames;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import io.orrery.linux.loop.ElasticPool;
import io.orrery.linux.loop.EventLoop;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.placement.hosts.HostPool;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.Numbers;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.protocol.wire.OrderCodec;
import io.orrery.protocol.wire.ReportCodec;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.MemoryBudget;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code HeadCost NODES RANKS-PER-NODE} runs one job with a listener through the real head and its codecs, in a JVM that has run no job before. The nodes have
 * a core for each rank, and answer each order at once with the bytes that real ones send. Prints the CPU seconds of the whole process from the job's
 * submission to its result, without those of making the answers, and then the number of messages that the head has taken in.
 */
public final class HeadCost implements DaemonSource, Network.Daemons {
    private static final int JOB = 1;

    private final EventLoop loop;
    private final Topology machine;

    /** For each kind of order, each daemon's messages. */
    private final Map<Class<? extends Order>, List<List<byte[]>>> answers = new HashMap<>();

    private Network.@Nullable Listener head;
    private int messages;

    private HeadCost(EventLoop loop, int nodes, int ranksPerNode) {
        this.loop = loop;
        List<CpuSet> cores = IntStream.range(0, ranksPerNode)
                .mapToObj(core -> CpuSet.parse("" + core))
                .toList();
        CpuSet all = CpuSet.parse("0-" + (ranksPerNode - 1));
        machine = new Topology(
                Map.of(Level.HWTHREAD, cores, Level.CORE, cores, Level.SOCKET, List.of(all)), List.of(), all);
        List<JobComponent> used = Stream.of("pmi", "pmix", "native")
                .map(name -> JobComponent.of("wireup", name, "1.0.0"))
                .toList();
        for (int node = 0; node < nodes; node++) {
            int first = node * ranksPerNode;
            Numbers ranks = Numbers.of(ranksPerNode, i -> first + i);
            answer(Order.Prepare.class, new Report.Prepared(JOB, used, List.of()));
            answer(
                    Order.Start.class,
                    new Report.Started(JOB, ranks, Numbers.of(ranksPerNode, i -> 100_000 + i)),
                    new Report.Exited(JOB, ranks, 0, 0, Inspection.Progress.NEVER_JOINED, 0),
                    new Report.Drained(JOB));
            answer(Order.Release.class, new Report.Finished(JOB));
        }
    }

    private void answer(Class<? extends Order> order, Report... reports) {
        answers.computeIfAbsent(order, first -> new ArrayList<>())
                .add(Stream.of(reports)
                        .map(report -> ReportCodec.encode(report).toByteArray())
                        .toList());
    }

    public static void main(String[] arguments) throws IOException {
        int nodes = Integer.parseInt(arguments[0]);
        int ranksPerNode = Integer.parseInt(arguments[1]);
        try (EmbeddedOrrery orrery = Standalone.start();
                var loop = new EventLoop("events", Throwable::printStackTrace)) {
            var cluster = new HeadCost(loop, nodes, ranksPerNode);
            Campaign campaign = cluster.start(orrery.selector(), nodes);
            var events = new AtomicInteger();
            var ended = new CompletableFuture<Void>();
            JobSpec job = JobSpec.of(Program.of("app").withRanks(nodes * ranksPerNode)).toBuilder()
                    .listener(event -> {
                        events.incrementAndGet();
                        if (event instanceof JobEvent.Ended) {
                            ended.complete(null);
                        }
                    })
                    .build();
            Duration before = cpuTime();
            JobResult result = campaign.submit(job).result().join();
            ended.join();
            Duration spent = cpuTime().minus(before);
            if (!result.succeeded()
                    || result.ranks().size() != nodes * ranksPerNode
                    || events.get() < 2 * result.ranks().size()) {
                throw new IllegalStateException("the job did not run: " + result.failure());
            }
            System.out.println(spent.toNanos() / 1e9 + " " + cluster.messages);
        }
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private Campaign start(Selector selector, int nodes) {
        Settings settings = selector.settings(Map.of(), Map.of(), Path.of("/"), System.err::println);
        var lists = new HostLists(settings);
        String hosts = IntStream.range(0, nodes)
                .mapToObj(node -> "node" + node + ":" + machine.all().size())
                .collect(Collectors.joining(","));
        HostPool pool = lists.pool(
                List.of(lists.wish(Hosts.of(hosts))), Optional.empty(), selector, new LocalNames(false, settings));
        var site = new Site(pool, machine, List.of(), settings);
        var dispatcher = new Dispatcher(
                new HeadPlatform(
                        loop,
                        new ElasticPool("workers", loop),
                        new MemoryBudget(1 << 30, "the model"),
                        array -> {},
                        loop::onceReadable),
                site,
                site.assumedCluster().available(),
                this,
                CampaignSetup.plain(settings, selector, Optional.empty()));
        dispatcher.services().daemons().start();
        dispatcher.services().daemons().ready.join();
        return dispatcher.campaign();
    }

    @Override
    public NodeFactory.Node startLocal(Fabric fabric, Consumer<Report> reports) {
        return new NodeFactory.Node() {
            @Override
            public void obey(Order order) {
                throw new IllegalStateException("the head's node has no ranks");
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Network.Daemons startRemote(
            List<DaemonLauncher.Target> targets, int allocatedNodes, Network.Listener listener) {
        head = listener;
        loop.execute(() ->
                listener.onReady(Collections.nCopies(targets.size(), new NodeFacts(machine, 1L << 38, List.of()))));
        return this;
    }

    @Override
    public void xcast(Order order) {
        if (OrderCodec.encode(order).toByteArray().length > OrderCodec.MAX_CONTROL_MEBIBYTES << 20) {
            throw new IllegalStateException("no link takes this order");
        }
        for (int daemon = 1; daemon <= answersTo(order).size(); daemon++) {
            send(daemon, order);
        }
    }

    private List<List<byte[]>> answersTo(Order order) {
        return requireNonNull(answers.get(order.getClass()));
    }

    @Override
    public void send(int daemon, Order order) {
        loop.execute(() -> answersTo(order).get(daemon - 1).forEach(message -> receive(daemon, message)));
    }

    private void receive(int daemon, byte[] message) {
        messages++;
        try {
            requireNonNull(head)
                    .onReport(
                            daemon,
                            ReportCodec.decode(Wire.Payload.parseFrom(message).getReport()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Fabric fabric() {
        return Fabric.ALONE;
    }

    @Override
    public Map<String, String> rankVariables() {
        return Map.of();
    }

    @Override
    public void add(List<DaemonLauncher.Target> targets) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<Integer> childrenOf(int daemon) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void dismiss(int daemon) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
