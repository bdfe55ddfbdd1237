package io.orrery.plm;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * One command that starts daemons, and runs as long as they do. Its standard input carries their ticket, which says
 * where to report and holds the secret.
 *
 * @param command its first word is the full path of a program
 * @param indexVariable where several daemons share a ticket: the variable in which each finds its host's name or its
 *     index among the targets
 * @param ticketDirectory where standard input does not reach them all: a directory that all nodes see, for a private
 *     file whose path is appended to the command
 * @param reportsExit whether a line that the command prints says that a daemon has ended
 */
public record Step(
        List<String> command,
        Map<String, String> environment,
        List<DaemonLauncher.Target> targets,
        String indexVariable,
        Optional<Path> ticketDirectory,
        Predicate<String> reportsExit) {}
