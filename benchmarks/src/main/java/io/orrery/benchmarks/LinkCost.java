package io.orrery.benchmarks;

import io.orrery.base.ProblemException;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import io.orrery.link.transport.Acceptor;
import io.orrery.link.transport.Credentials;
import io.orrery.link.transport.Dialer;
import io.orrery.link.transport.Link;
import io.orrery.link.transport.Message;
import io.orrery.link.transport.Pauses;
import io.orrery.link.transport.Ports;
import io.orrery.link.tree.Membership;
import io.orrery.link.tree.Tickets;
import io.orrery.linux.loop.EventLoop;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.wire.Wire;
import io.orrery.protocol.wire.WireValues;
import io.orrery.support.Secrets;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;

/**
 * {@code LinkCost NODES MESSAGES} measures, in a cold JVM and over loopback, what a large virtual machine costs its links. Prints the CPU
 * seconds to read a ticket with so many hosts, to write one, and to make one end of a link; and then those that the head takes to receive
 * each node's topology and so many reports, when they come faster than it reads.
 */
public final class LinkCost implements Link.Owner {
    private static final int TICKETS = 10;
    private static final int LINKS = 28;
    private static final int TOPOLOGY_BYTES = 2000;
    private static final int REPORT_BYTES = 100;

    /** So many bytes fit in the socket's buffers while the head does not read. */
    private static final int BURST_BYTES = 40_000;

    private final EventLoop head;
    private final EventLoop child;
    private final Semaphore received = new Semaphore(0);

    private LinkCost(EventLoop head, EventLoop child) {
        this.head = head;
        this.child = child;
    }

    public static void main(String[] arguments) throws IOException {
        int nodes = Integer.parseInt(arguments[0]);
        printTicketCosts(nodes);
        try (EmbeddedOrrery orrery = Standalone.start();
                var head = new EventLoop("head", Throwable::printStackTrace);
                var child = new EventLoop("child", Throwable::printStackTrace)) {
            Settings settings = orrery.selector()
                    .settings(Map.of("oob_tcp_if_include", "lo"), Map.of(), Path.of("/"), System.err::println);
            new LinkCost(head, child)
                    .printLinkCosts(Membership.of(0, ticket(1), settings), nodes, Integer.parseInt(arguments[1]));
        }
    }

    private static Wire.Ticket ticket(int nodes) {
        return Wire.Ticket.newBuilder()
                .setSecret(Secrets.hex(32))
                .setHosts(Tickets.encode(IntStream.range(0, nodes)
                        .mapToObj(node -> new DaemonLauncher.Target("node" + node, ""))
                        .toList()))
                .build();
    }

    private static void printTicketCosts(int nodes) throws IOException {
        // What any ticket costs is part of a daemon's start.
        Tickets.read(new ByteArrayInputStream(Tickets.write(ticket(1), "0")), "0");
        Wire.Ticket ticket = ticket(nodes);
        byte[] line = {};
        double began = cpuSeconds();
        for (int daemon = 0; daemon < TICKETS; daemon++) {
            line = Tickets.write(ticket.toBuilder().addDaemons(daemon).build(), "0");
        }
        double written = cpuSeconds();
        Tickets.targetsOf(Tickets.read(new ByteArrayInputStream(line), "0"));
        System.out.println((cpuSeconds() - written) + " " + (written - began) / TICKETS);
    }

    private void printLinkCosts(Membership membership, int nodes, int messages) {
        var acceptor = new Acceptor(
                head, Ports.open(membership.settings()), membership, Credentials.of(membership), (link, hello) -> {
                    link.handOver(this);
                    received.release();
                });
        Dialer.Call call = Dialer.Call.to(0, acceptor.addresses().subList(0, 1), membership);
        Credentials credentials = Credentials.of(membership);
        Link link = dial(credentials, call);
        double began = headSeconds();
        for (int more = 0; more < LINKS; more++) {
            dial(credentials, call);
        }
        double linked = headSeconds();
        send(link, nodes, TOPOLOGY_BYTES);
        send(link, messages, REPORT_BYTES);
        System.out.println((linked - began) / LINKS + " " + (headSeconds() - linked));
    }

    private Link dial(Credentials credentials, Dialer.Call call) {
        var made = new CompletableFuture<Link>();
        child.execute(() -> {
            var unused = new Dialer(
                    child,
                    new Pauses(child, call.silence(), System::currentTimeMillis),
                    credentials,
                    call,
                    link -> {
                        link.handOver(this);
                        link.send(Message.control(new byte[0]));
                        made.complete(link);
                    },
                    problem -> made.completeExceptionally(new ProblemException(problem)));
        });
        Link link = made.join();
        received.acquireUninterruptibly();
        return link;
    }

    private void send(Link link, int messages, int bytes) {
        Wire.Payload.Builder payload = Wire.Payload.newBuilder()
                .setReady(Wire.Ready.newBuilder().setTopology(WireValues.bytes(new byte[bytes])));
        var message = new Message(
                Message.Kind.CONTROL,
                0,
                List.of(
                        Wire.Route.newBuilder().setFrom(1).build().toByteArray(),
                        Wire.Body.newBuilder().setPayload(payload).build().toByteArray()));
        for (int left = messages; left > 0; left -= BURST_BYTES / bytes) {
            int burst = Math.min(left, BURST_BYTES / bytes);
            head.execute(() -> CompletableFuture.runAsync(
                            () -> Collections.nCopies(burst, message).forEach(link::send), child)
                    .join());
            received.acquireUninterruptibly(burst);
        }
    }

    @Override
    public void onMessage(Link link, Message message) throws IOException {
        var unusedRoute = Wire.Route.parseFrom(message.parts().get(0));
        var unused = Wire.Body.parseFrom(message.parts().get(1))
                .getPayload()
                .getReady()
                .getTopology()
                .hashCode();
        received.release();
    }

    /** They all break when the loops close. */
    @Override
    public void onBroken(Link link, String reason) {}

    private double headSeconds() {
        return CompletableFuture.supplyAsync(LinkCost::cpuSeconds, head).join();
    }

    private static double cpuSeconds() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
    }
}
