package io.orrery.head.output;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Output;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.head.job.Roster;
import io.orrery.headline.Headline;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Reasons;
import io.orrery.support.VariableNames;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Prints whole lines in the format that the job's variables ask for, and keeps any files. */
public final class MergedDestination implements Destination {
    private static final Variable<Boolean> TAG =
            Variable.flag(VariableNames.ORTE_TAG_OUTPUT, "Start each line with [job,rank]<stream>:");
    private static final Variable<Boolean> TIMESTAMP =
            Variable.flag(VariableNames.ORTE_TIMESTAMP_OUTPUT, "Start each line with the time");
    private static final Variable<Boolean> XML = Variable.flag(
            VariableNames.ORTE_XML_OUTPUT, "Print both streams as one XML document, in place of tags and timestamps");
    private static final Variable<String> XML_FILE = Variable.string(
            VariableNames.ORTE_XML_FILE, "Write the XML document to this file; implies orte_xml_output");
    private static final Variable<String> FILES = Variable.string(
            VariableNames.ORTE_OUTPUT_FILENAME,
            "DIR[:nojobid,nocopy]: also write each rank's streams to DIR/JOB/rank.R/stdout and stderr");
    private static final Variable<String> PREFIX =
            Variable.string(VariableNames.IOF_BASE_PREPEND_PATTERN, "Start each line with this. " + RankPattern.HELP);
    private static final Variable<String> OUT_PATTERN = Variable.string(
            VariableNames.IOF_BASE_OUTFILE_PATTERN,
            "Send standard output to the files of this pattern, and not to the launcher's");
    private static final Variable<String> ERR_PATTERN = Variable.string(
            VariableNames.IOF_BASE_ERRFILE_PATTERN,
            "Send standard error to the files of this pattern, and not to the launcher's");
    private static final Variable<Boolean> ERR_TO_OUT = Variable.flag(
            VariableNames.IOF_BASE_REDIRECT_APP_STDERR_TO_STDOUT,
            "Send the ranks' standard error where their standard output goes");
    public static final List<Variable<?>> VARIABLES =
            List.of(TAG, TIMESTAMP, XML, XML_FILE, FILES, PREFIX, OUT_PATTERN, ERR_PATTERN, ERR_TO_OUT);

    private final Roster roster;
    private final Output.Merged streams;
    private final Settings settings;
    private final JobFiles files;
    private final MemoryBudget memory;
    private final @Nullable RankFiles rankFiles;
    private final OpenFiles patternFiles = new OpenFiles();
    private final Map<Path, LineMerger> mergerOfFile = new HashMap<>();
    /** For each channel, where each rank's lines go. */
    private final Map<Output.Channel, List<LineMerger>> routes = new EnumMap<>(Output.Channel.class);
    /** The first takes standard output, and the last standard error. */
    private final List<LineMerger> launchers = new ArrayList<>();

    private final Set<LineMerger> holding = new LinkedHashSet<>();
    /** For the unfinished lines that are held back. */
    private MemoryBudget.@Nullable Account account;

    private @Nullable OutputBuffer document;
    private @Nullable OutputStream documentFile;

    MergedDestination(Roster roster, Output.Merged streams, Settings settings, JobFiles files, MemoryBudget memory) {
        this.memory = memory;
        this.roster = roster;
        this.streams = streams;
        this.settings = settings;
        this.files = files;
        String option = settings.get(FILES);
        rankFiles = option.isEmpty() ? null : new RankFiles(option, files, roster, textFormat());
    }

    private TextFormat textFormat() {
        return new TextFormat(
                roster,
                settings.get(TAG),
                settings.get(TIMESTAMP) ? Optional.of(Clock.system(ZoneId.systemDefault())) : Optional.empty(),
                settings.get(PREFIX));
    }

    /** @throws ProblemException if the variables ask for something invalid */
    public static void check(Settings settings) {
        RankFiles.directivesOf(settings.get(FILES));
    }

    @Override
    public boolean opensVisibly() {
        return rankFiles != null
                || settings.get(XML)
                || !(settings.get(XML_FILE) + settings.get(OUT_PATTERN) + settings.get(ERR_PATTERN)).isEmpty();
    }

    @Override
    public void open(Roster.Group ranks) throws IOException {
        if (rankFiles != null) {
            rankFiles.create(ranks);
        }
        if (launchers.isEmpty()) {
            account = memory.open(ranks.job());
            openLaunchers();
        }
        for (Output.Channel channel : Output.Channel.values()) {
            boolean toOut = channel == Output.Channel.STDOUT || settings.get(ERR_TO_OUT);
            String pattern = settings.get(toOut ? OUT_PATTERN : ERR_PATTERN);
            LineMerger launcher = launchers.get(toOut ? 0 : launchers.size() - 1);
            List<LineMerger> route = routes.computeIfAbsent(channel, first -> new ArrayList<>());
            int end = ranks.firstRank() + ranks.map().size();
            route.addAll(Collections.nCopies(Math.max(0, end - route.size()), launcher));
            long second = System.currentTimeMillis() / 1000;
            for (int rank = ranks.firstRank(); rank < end && !pattern.isEmpty(); rank++) {
                route.set(rank, mergerOf(RankPattern.expand(pattern, ranks, rank, second)));
            }
        }
    }

    private void openLaunchers() throws IOException {
        String xmlFile = settings.get(XML_FILE);
        if (!xmlFile.isEmpty() || settings.get(XML)) {
            documentFile = xmlFile.isEmpty() ? null : create(xmlFile, "--xml-file");
            document = new OutputBuffer(documentFile == null ? streams.out() : documentFile);
            document.write(XmlFormat.START);
            document.flush();
            launchers.add(merger(new XmlFormat(), document));
            return;
        }
        launchers.add(merger(textFormat(), new OutputBuffer(streams.out())));
        if (streams.err() != streams.out()) {
            launchers.add(merger(textFormat(), new OutputBuffer(streams.err())));
        }
    }

    private LineMerger mergerOf(String name) throws IOException {
        Path file = files.resolve(name).normalize();
        LineMerger merger = mergerOfFile.get(file);
        if (merger == null) {
            create(name, "the pattern").close();
            merger = merger(textFormat(), new OutputBuffer(patternFiles.appendingTo(file)));
            mergerOfFile.put(file, merger);
        }
        return merger;
    }

    private OutputStream create(String name, String option) {
        try {
            return files.create(files.resolve(name));
        } catch (IOException e) {
            throw new ProblemException(
                    Headline.CANNOT_WRITE.with(name),
                    Reasons.of(e),
                    "give " + option + " a path that you can write to");
        }
    }

    private LineMerger merger(LineFormat format, OutputBuffer out) {
        return new LineMerger(format, out, requireNonNull(account), () -> System.nanoTime() / 1_000_000);
    }

    @Override
    public void write(int rank, Output.Channel channel, byte[] bytes) throws IOException {
        if (rankFiles != null) {
            rankFiles.write(rank, channel, bytes);
        }
        if (rankFiles == null || rankFiles.alsoPrint()) {
            LineMerger merger = requireNonNull(routes.get(channel)).get(rank);
            merger.accept(rank, channel, bytes);
            if (merger.isHolding()) {
                holding.add(merger);
            } else {
                holding.remove(merger);
            }
        }
    }

    @Override
    public void report(Output.Channel channel, String text) throws IOException {
        boolean inDocument = settings.get(XML) && settings.get(XML_FILE).isEmpty();
        OutputStream out = channel == Output.Channel.STDOUT && !inDocument ? streams.out() : streams.err();
        out.write(RawText.encode(text));
        out.flush();
    }

    @Override
    public boolean isHolding() {
        return !holding.isEmpty();
    }

    @Override
    public void tick() throws IOException {
        for (LineMerger merger : holding) {
            merger.tick();
        }
        holding.removeIf(merger -> !merger.isHolding());
    }

    @Override
    public void finish() throws IOException {
        for (LineMerger merger : launchers) {
            merger.finish();
        }
        for (LineMerger merger : mergerOfFile.values()) {
            merger.finish();
        }
        if (document != null) {
            document.write(XmlFormat.END);
            document.flush();
        }
    }

    @Override
    public void close() throws IOException {
        if (account != null) {
            account.close();
        }
        patternFiles.close();
        if (rankFiles != null) {
            rankFiles.close();
        }
        if (documentFile != null) {
            documentFile.close();
        }
    }
}
