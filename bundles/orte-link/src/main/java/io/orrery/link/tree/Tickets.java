package io.orrery.link.tree;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.linux.process.ThisProcess;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.Ranges;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A ticket as one line of text. The version stands outside the encoding, where any release can read it. */
public final class Tickets {
    /** What a daemon says if its input is empty. Its starter then tries a file. */
    public static final String MISSING = "the daemon got no ticket on its standard input";

    private static final String MARK = "orrery-ticket";

    private Tickets() {}

    /** Returns what stands for these in a ticket's hosts. */
    public static ByteString encode(List<DaemonLauncher.Target> targets) {
        var text = new StringBuilder();
        targets.forEach(target ->
                text.append(target.host()).append('\0').append(target.user()).append('\0'));
        return ByteString.copyFromUtf8(text.toString());
    }

    /** Returns those of all daemons but the head, in order. */
    public static List<DaemonLauncher.Target> targetsOf(Wire.Ticket ticket) {
        String[] words = ticket.getHosts().toStringUtf8().split("\0", -1);
        var targets = new ArrayList<DaemonLauncher.Target>(words.length / 2);
        for (int word = 0; word + 1 < words.length; word += 2) {
            targets.add(new DaemonLauncher.Target(words[word], words[word + 1]));
        }
        return targets;
    }

    public static byte[] write(Wire.Ticket ticket, String version) {
        return (MARK + " " + version + " " + Base64.getEncoder().encodeToString(ticket.toByteArray()) + "\n")
                .getBytes(US_ASCII);
    }

    public static Wire.Ticket read(InputStream in, String version) throws IOException {
        String[] words = String.valueOf(new BufferedReader(new InputStreamReader(in, US_ASCII)).readLine())
                .split(" ");
        if (words.length != 3 || !words[0].equals(MARK)) {
            throw noTicket();
        }
        requireVersion(words[1], version);
        try {
            return Wire.Ticket.parseFrom(Base64.getDecoder().decode(words[2]));
        } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
            throw noTicket();
        }
    }

    public static void requireVersion(String launcher, String own) {
        if (!launcher.equals(own)) {
            throw new ProblemException(
                    Headline.VERSIONS_DIFFER.text(),
                    "the launcher is " + launcher + ", and " + ThisProcess.hostName() + " has " + own,
                    "install the same on all nodes, or name it with --prefix");
        }
    }

    private static ProblemException noTicket() {
        return new ProblemException(
                MISSING,
                "only Orrery itself starts daemons",
                "check that neither the agent (as ssh -n does) nor a login script takes the input away");
    }

    /** Returns which of a ticket's daemons this process is. Its host's name is surer than a launcher's order. */
    public static int identify(Wire.Ticket ticket, Map<String, String> environment) {
        List<Integer> daemons = ticket.getDaemonsList();
        if (daemons.size() == 1) {
            return daemons.get(0);
        }
        String told = environment.getOrDefault(ticket.getIndexVariable(), "");
        boolean isIndex = Ranges.isNumber(told, 9);
        String name = isIndex ? ThisProcess.hostName() : told;
        List<DaemonLauncher.Target> targets = targetsOf(ticket);
        for (int daemon : daemons) {
            if (comparable(targets.get(daemon - 1).host()).equals(comparable(name))) {
                return daemon;
            }
        }
        if (!isIndex || Integer.parseInt(told) >= daemons.size()) {
            throw new ProblemException(
                    Headline.DAEMON_FAILED.with(ThisProcess.hostName() + " cannot tell which it is"),
                    ticket.getIndexVariable() + " is '" + told + "'",
                    "name the hosts as the scheduler does");
        }
        return daemons.get(Integer.parseInt(told));
    }

    /** Cray's node 40 is the host nid00040. */
    private static String comparable(String host) {
        return host.toLowerCase(Locale.ROOT).replaceFirst("^(nid)?0*(?=\\d+$)", "");
    }
}
