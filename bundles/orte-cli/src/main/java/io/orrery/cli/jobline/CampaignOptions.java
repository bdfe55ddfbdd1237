package io.orrery.cli.jobline;

import io.orrery.api.JobSpec;
import io.orrery.api.TaskArray;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.options.Option;
import io.orrery.command.Invocation;
import io.orrery.headline.Headline;
import io.orrery.support.TextFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The options that only {@code submit} has: how a job takes its place in a campaign. */
public final class CampaignOptions {
    private static final Pattern ARRAY = Pattern.compile("(?:(\\d+)(?:-(\\d+)(?::(\\d+))?)?)?(?:%(\\d+))?");

    private final List<Consumer<JobSpec.Builder>> steps = new ArrayList<>();
    private Optional<TaskArray> range = Optional.empty();
    private OptionalInt limit = OptionalInt.empty();
    private String itemFile = "";
    private String outputFile = "";

    /** Returns these options, followed by those of every job. */
    public static List<Option<JobLine>> withJobOptions() {
        var options = new ArrayList<Option<JobLine>>(List.of(
                Option.of(
                        "--detach",
                        "Print the job's id and return. Its output goes to orrery-DVM-ID.out",
                        (line, words) -> line.detach = true),
                step("--name TEXT", "Name the job", text -> job -> job.name(text)),
                step("--label KEY=VALUE", "Label the job", text -> {
                    Map.Entry<String, String> label = Option.pair(List.of(text));
                    return job -> job.label(label.getKey(), label.getValue());
                }),
                step(
                        "--key TEXT",
                        "If a job with this key was submitted before, stand for that one",
                        text -> job -> job.key(text)),
                step("--priority N", "A higher one starts sooner. Default: 0", text -> {
                    int priority = Option.number(text, -1_000_000_000, 1_000_000_000);
                    return job -> job.priority(priority);
                }),
                step("--after JOB[,JOB]", "Start once those have succeeded", text -> {
                    List<Integer> ids = idsOf(text);
                    return job -> ids.forEach(job::after);
                }),
                step("--after-any JOB[,JOB]", "Start once those have ended, however", text -> {
                    List<Integer> ids = idsOf(text);
                    return job -> ids.forEach(job::afterAny);
                }),
                Option.of(
                        "--array FIRST-LAST[:STEP][%LIMIT]",
                        "Run once for each index, which is in ORRERY_TASK; at most LIMIT at once",
                        (line, words) -> line.campaign.setRange(Option.nonEmpty(words))),
                Option.of(
                        "--each-line FILE",
                        "Run once for each line that is not blank, which is in ORRERY_ITEM",
                        (line, words) -> line.campaign.itemFile = Option.nonEmpty(words)),
                step("--retries N", "Run a job that fails again, up to N times", text -> {
                    int retries = Option.number(text, 0, 1_000_000);
                    return job -> job.retries(retries);
                }),
                Option.of(
                        "--hold",
                        "Wait for orrery release",
                        (line, words) -> line.campaign.steps.add(job -> job.held(true)))));
        for (Option<JobLine> option : JobOptions.all()) {
            options.add(option.spellings().contains("--output") ? output(option) : option);
        }
        return options;
    }

    /** Open MPI 5 has an --output too. A value of its kind, such as {@code tag}, keeps that meaning. */
    private static Option<JobLine> output(Option<JobLine> ofOpenMpi) {
        return Option.of(
                "--output PATTERN",
                "Where a detached job's output goes: %j is the id, %a the index and %x the name",
                (line, words) -> {
                    if (OpenMpiOptions.isOutputDirective(Option.nonEmpty(words))) {
                        ofOpenMpi.action().accept(line, words);
                    } else {
                        JobSpec.builder().outputFile(words.get(0));
                        line.campaign.outputFile = words.get(0);
                    }
                });
    }

    private static Option<JobLine> step(String usage, String help, Function<String, Consumer<JobSpec.Builder>> reader) {
        return Option.of(usage, help, (line, words) -> line.campaign.steps.add(reader.apply(Option.nonEmpty(words))));
    }

    private static List<Integer> idsOf(String list) {
        return Stream.of(list.split(",", -1))
                .map(id -> Option.number(id.strip(), 1, Integer.MAX_VALUE))
                .toList();
    }

    private void setRange(String text) {
        Matcher parts = ARRAY.matcher(text.strip());
        if (!parts.matches() || text.isBlank()) {
            throw new IllegalArgumentException("'" + text + "' is not a range such as 1-100, 0-98:2 or 1-100%8");
        }
        if (parts.group(1) != null) {
            int first = Option.number(parts.group(1), 0, Integer.MAX_VALUE);
            range = Optional.of(TaskArray.range(
                    first,
                    parts.group(2) == null ? first : Option.number(parts.group(2), first, Integer.MAX_VALUE),
                    parts.group(3) == null ? 1 : Option.number(parts.group(3), 1, Integer.MAX_VALUE)));
        }
        if (parts.group(4) != null) {
            limit = OptionalInt.of(Option.number(parts.group(4), 1, Integer.MAX_VALUE));
        }
    }

    /**
     * Reads any file of items, and gets the line ready to make its job. This may block.
     *
     * @param dvm the DVM's name, for that of the default output file
     */
    public void finish(JobLine line, String dvm) {
        Optional<TaskArray> array = itemFile.isEmpty() ? range : Optional.of(readItems(line));
        if (array.isPresent()) {
            steps.add(job -> job.array(limit.isPresent() ? array.get().withLimit(limit.getAsInt()) : array.get()));
            line.inputRank = OptionalInt.empty();
        } else if (limit.isPresent()) {
            throw new ProblemException("--array has only a limit", "", "give it a range too, or add --each-line");
        }
        if (line.detach) {
            String byDefault = "orrery-" + dvm.replace("%", "%%") + (array.isPresent() ? "-%j-%a.out" : "-%j.out");
            steps.add(job -> job.outputFile(outputFile.isEmpty() ? byDefault : outputFile));
        } else if (!outputFile.isEmpty()) {
            throw new ProblemException(
                    "--output " + outputFile + " needs --detach",
                    "the output of a job that is waited for comes here",
                    "add --detach, or redirect the output");
        }
    }

    private TaskArray readItems(JobLine line) {
        if (range.isPresent()) {
            throw new ProblemException(
                    Headline.CONFLICT.with("--array", "--each-line"),
                    "each says which tasks there are",
                    "leave one out; beside --each-line, --array %LIMIT sets a limit");
        }
        Invocation invocation = line.invocation;
        String name = invocation.invoker().localPath(itemFile.equals("-") ? "/dev/stdin" : itemFile);
        List<String> items;
        try (var watch = new AcceptanceWatch(line)) {
            items = TextFile.exactLines(RawText.resolve(invocation.directory(), name), "the list of items").stream()
                    .filter(item -> !item.isBlank())
                    .toList();
        }
        try {
            return TaskArray.ofItems(items);
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    "cannot make an array of " + itemFile,
                    items.isEmpty() ? "it has no line that is not blank" : String.valueOf(e.getMessage()),
                    "check the file");
        }
    }

    void applyTo(JobSpec.Builder job) {
        for (Consumer<JobSpec.Builder> step : steps) {
            step.accept(job);
        }
    }
}
