package io.orrery.link.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.link.tree.Tickets;
import io.orrery.linux.process.ThisProcess;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.Reasons;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Where a new daemon finds its ticket: on standard input, or where the one argument of its command says. Some agents
 * hand that argument to a shell and others do not, so what Orrery appends to any agent's command needs no quotes.
 */
public final class TicketSource {
    /** What a daemon says if it sees none of the files. */
    static final String UNREADABLE = "cannot read its ticket";

    static final String WITHOUT_INPUT =
            "let the agent pass standard input (kubectl exec -i), or name a shared directory with --mca "
                    + TicketFiles.DIRECTORY.name() + ". If the nodes share none, and have no other users, pass --mca "
                    + SingleUseTicket.ALLOWED.name() + " 1";

    private static final String FILES = "files:";

    private static final String SINGLE_USE = "once:";

    private TicketSource() {}

    static String argumentFor(SingleUseTicket ticket, String version) {
        return SINGLE_USE + version + ":"
                + Base64.getUrlEncoder().withoutPadding().encodeToString(ticket.toBytes());
    }

    /** Returns the argument that names copies of a ticket. */
    static String argumentFor(List<Path> files) {
        return files.stream()
                .map(file -> Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(file.toUri().toString().getBytes(UTF_8)))
                .collect(Collectors.joining(".", FILES, ""));
    }

    /** This blocks. */
    public static Wire.Ticket read(List<String> arguments, InputStream in, String version) throws IOException {
        if (arguments.isEmpty()) {
            return Tickets.read(in, version);
        }
        String argument = arguments.get(0);
        if (argument.startsWith(SINGLE_USE)) {
            return redeem(argument.substring(SINGLE_USE.length()), version);
        }
        if (!argument.startsWith(FILES)) {
            return readFirst(
                    List.of(RawText.resolve(Path.of(""), argument)),
                    version,
                    "put its ticket where the nodes can read it, with plm_alps_shared_dir, plm_pals_shared_dir or plm_pbs_shared_dir");
        }
        return readFirst(filesIn(argument), version, "");
    }

    private static Wire.Ticket redeem(String text, String version) throws IOException {
        int colon = text.indexOf(':');
        Tickets.requireVersion(text.substring(0, Math.max(colon, 0)), version);
        byte[] ticket = SingleUseTicket.redeem(decode(text.substring(colon + 1)));
        return Tickets.read(new ByteArrayInputStream(ticket), version);
    }

    private static byte[] decode(String word) throws IOException {
        try {
            return Base64.getUrlDecoder().decode(word);
        } catch (IllegalArgumentException e) {
            throw new IOException("its argument is damaged", e);
        }
    }

    private static List<Path> filesIn(String argument) throws IOException {
        var files = new ArrayList<Path>();
        for (String word : argument.substring(FILES.length()).split("\\.")) {
            files.add(Path.of(URI.create(new String(decode(word), UTF_8))));
        }
        return files;
    }

    private static Wire.Ticket readFirst(List<Path> files, String version, String remedy) {
        var failures = new ArrayList<String>();
        for (Path file : files) {
            try (InputStream in = Files.newInputStream(file)) {
                return Tickets.read(in, version);
            } catch (IOException e) {
                failures.add(RawText.of(file) + ": " + Reasons.of(e));
            }
        }
        throw new ProblemException(
                Headline.DAEMON_FAILED.with(ThisProcess.hostName() + " " + UNREADABLE),
                String.join("\n", failures),
                remedy);
    }
}
