package io.orrery.head.output;

import io.orrery.api.Output;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Clock;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Prints whole lines in the format that the job's variables ask for, and keeps any files. */
public final class MergedDestination implements Destination {
    private static final Variable<Boolean> TAG =
            Variable.flag("orte_tag_output", "Start each line with [job,rank]<stream>:");
    private static final Variable<Boolean> TIMESTAMP =
            Variable.flag("orte_timestamp_output", "Start each line with the time");
    private static final Variable<Boolean> XML =
            Variable.flag("orte_xml_output", "Print both streams as one XML document, in place of tags and timestamps");
    private static final Variable<String> XML_FILE =
            Variable.string("orte_xml_file", "Write the XML document to this file; implies orte_xml_output");
    private static final Variable<String> FILES = Variable.string(
            "orte_output_filename",
            "DIR[:nojobid,nocopy]: also write each rank's streams to DIR/JOB/rank.R/stdout and stderr");

    public static final List<Variable<?>> VARIABLES = List.of(TAG, TIMESTAMP, XML, XML_FILE, FILES);

    private final int job;
    private final Output.Merged streams;
    private final Settings settings;
    private final @Nullable RankFiles files;

    /** The first takes standard output, and the last standard error. */
    private final List<LineMerger> mergers = new ArrayList<>();

    private @Nullable OutputBuffer document;
    private @Nullable OutputStream documentFile;

    MergedDestination(int job, Output.Merged streams, Settings settings) {
        this.job = job;
        this.streams = streams;
        this.settings = settings;
        String option = settings.get(FILES);
        files = option.isEmpty() ? null : new RankFiles(option, job, settings.directory(), textFormat(job, settings));
    }

    private static TextFormat textFormat(int job, Settings settings) {
        return new TextFormat(
                job,
                settings.get(TAG),
                settings.get(TIMESTAMP) ? Optional.of(Clock.system(ZoneId.systemDefault())) : Optional.empty());
    }

    @Override
    public void open(int ranks) throws IOException {
        if (files != null) {
            files.create(ranks);
        }
        String xmlFile = settings.get(XML_FILE);
        if (!xmlFile.isEmpty() || settings.get(XML)) {
            document = new OutputBuffer(xmlFile.isEmpty() ? streams.out() : createDocument(xmlFile));
            document.write(XmlFormat.START);
            document.flush();
            merge(new XmlFormat(), document);
            return;
        }
        merge(textFormat(job, settings), new OutputBuffer(streams.out()));
        if (streams.err() != streams.out()) {
            merge(textFormat(job, settings), new OutputBuffer(streams.err()));
        }
    }

    private OutputStream createDocument(String name) {
        try {
            documentFile = Files.newOutputStream(RawText.resolve(settings.directory(), name));
            return documentFile;
        } catch (IOException e) {
            throw new ProblemException(
                    "cannot write " + name, Reasons.of(e), "give --xml-file a path that you can write to");
        }
    }

    private void merge(LineFormat format, OutputBuffer out) {
        mergers.add(new LineMerger(format, out, () -> System.nanoTime() / 1_000_000));
    }

    @Override
    public void write(int rank, Output.Channel channel, byte[] bytes) throws IOException {
        if (files != null) {
            files.write(rank, channel, bytes);
        }
        if (files == null || files.alsoPrint()) {
            mergers.get(channel == Output.Channel.STDOUT ? 0 : mergers.size() - 1)
                    .accept(rank, channel, bytes);
        }
    }

    @Override
    public void report(Output.Channel channel, String text) throws IOException {
        boolean inDocument = document != null && documentFile == null;
        OutputStream out = channel == Output.Channel.STDOUT && !inDocument ? streams.out() : streams.err();
        out.write(RawText.encode(text));
        out.flush();
    }

    @Override
    public boolean isHolding() {
        boolean holding = false;
        for (LineMerger merger : mergers) {
            holding |= merger.isHolding();
        }
        return holding;
    }

    @Override
    public void tick() throws IOException {
        for (LineMerger merger : mergers) {
            merger.tick();
        }
    }

    @Override
    public void finish() throws IOException {
        for (LineMerger merger : mergers) {
            merger.finish();
        }
        if (document != null) {
            document.write(XmlFormat.END);
            document.flush();
        }
    }

    @Override
    public void close() throws IOException {
        if (files != null) {
            files.close();
        }
        if (documentFile != null) {
            documentFile.close();
        }
    }
}
