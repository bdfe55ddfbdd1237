package io.orrery.dvm.commands;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.base.ProblemException;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.headline.Headline;
import io.orrery.support.Ranges;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the jobs that a command names: by id, by name and labels, or all. */
final class JobSelection {
    static final String OPERANDS = "JOB...";

    static final Option<Flags> BY_NAME = Option.of(
            "--name TEXT", "The jobs of this name", (flags, words) -> flags.name = Optional.of(Option.nonEmpty(words)));

    static final Option<Flags> BY_LABEL = Option.of("--label KEY=VALUE", "The jobs with this label", (flags, words) -> {
        Map.Entry<String, String> label = Option.pair(words);
        flags.labels.put(label.getKey(), label.getValue());
    });

    private final Dvm dvm;
    private final Flags flags;
    private final List<String> ids;

    private JobSelection(Dvm dvm, Flags flags, List<String> ids) {
        this.dvm = dvm;
        this.flags = flags;
        this.ids = ids;
    }

    /** Returns the table of a command that takes a selection, and these options too. */
    static OptionTable<Flags> table(Usage usage, List<Option<Flags>> own) {
        var options = new ArrayList<Option<Flags>>();
        options.add(Option.of("--all -a", "All jobs", (flags, words) -> flags.all = true));
        options.addAll(List.of(BY_NAME, BY_LABEL));
        options.addAll(own);
        return new OptionTable<>(usage, options);
    }

    static JobSelection parse(OptionTable<Flags> table, Request request, Flags flags) {
        List<String> ids = table.parseAll(request.invocation(), flags, 0, Integer.MAX_VALUE).stream()
                .flatMap(word -> Stream.of(word.split(",", -1)))
                .distinct()
                .toList();
        if (ids.isEmpty() != (flags.all || isFiltered(flags))) {
            Usage usage = table.usage();
            throw new ProblemException(
                    usage.name() + (ids.isEmpty() ? " lacks its JOB" : " is given jobs in two ways"),
                    "it takes either ids, or --all, --name and --label",
                    usage.examples().get(0));
        }
        return new JobSelection(request.dvm(), flags, ids);
    }

    static boolean isFiltered(Flags flags) {
        return flags.name.isPresent() || !flags.labels.isEmpty();
    }

    /** Returns whether the user has typed exactly one id. */
    boolean isOneJob() {
        return ids.size() == 1;
    }

    boolean isByIds() {
        return !ids.isEmpty();
    }

    /**
     * Returns the jobs as they are now. One that succeeded so long ago that it has left the history is not among them.
     *
     * @throws ProblemException if an id was never given out
     */
    List<Job> jobs() {
        if (ids.isEmpty()) {
            return matching(dvm, flags);
        }
        var jobs = new ArrayList<Job>();
        for (String id : ids) {
            Optional<Job> job = dvm.attach(idOf(id));
            if (job.isEmpty() && dvm.reasonOf(idOf(id)).isEmpty()) {
                throw notFound(dvm, id);
            }
            job.ifPresent(jobs::add);
        }
        return jobs;
    }

    /** As {@link #jobs}, but a name or label that matches nothing is an error: a typo must not look like success. */
    List<Job> requireJobs() {
        List<Job> jobs = jobs();
        if (jobs.isEmpty() && isFiltered(flags)) {
            throw new ProblemException(
                    "no job of the DVM '" + dvm.name() + "' has that name and those labels",
                    "none was submitted, or all have succeeded and left the history",
                    "see orrery ps --all");
        }
        return jobs;
    }

    static List<Job> matching(Dvm dvm, Flags flags) {
        return dvm.jobs().stream()
                .flatMap(job -> dvm.attach(job.id()).stream())
                .filter(job -> !isFiltered(flags)
                        || job.spec().filter(spec -> matches(spec, flags)).isPresent())
                .toList();
    }

    private static boolean matches(JobSpec job, Flags flags) {
        return flags.name.orElse(job.name()).equals(job.name())
                && job.labels().entrySet().containsAll(flags.labels.entrySet());
    }

    /** Finds one job, which must still be in the history. */
    static Job find(Dvm dvm, String id) {
        return dvm.attach(idOf(id)).orElseThrow(() -> notFound(dvm, id));
    }

    private static ProblemException notFound(Dvm dvm, String id) {
        return new ProblemException(
                Headline.NO_SUCH_JOB.with(dvm.name(), id),
                dvm.reasonOf(idOf(id)).isEmpty()
                        ? "it was never submitted there"
                        : "it has succeeded, and more than orte_job_history_size jobs have ended since",
                "see orrery ps --all");
    }

    private static int idOf(String id) {
        if (!Ranges.isNumber(id, 9)) {
            throw new ProblemException("'" + id + "' is not a job's id", "", "take one from orrery ps --all");
        }
        return Integer.parseInt(id);
    }
}
