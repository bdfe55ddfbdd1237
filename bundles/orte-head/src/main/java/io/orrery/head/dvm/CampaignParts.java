package io.orrery.head.dvm;

import io.orrery.api.DvmSpec;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.head.campaign.JobTable;
import io.orrery.head.campaign.Resumption;
import io.orrery.head.history.EventFile;
import io.orrery.head.history.EventHistory;
import io.orrery.head.journal.Journal;
import io.orrery.head.journal.JournalFiles;
import io.orrery.head.queue.QueueComponent;
import io.orrery.headline.Headline;
import io.orrery.linux.process.PrivateDirectories;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.queue.Line;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

/** What a virtual machine of many jobs opens before its daemons start: its queue component, its journal and the file of its events. */
public final class CampaignParts implements AutoCloseable {
    private static final String EVENTS_SUFFIX = ".events";

    final DvmSpec spec;
    final JobTable table;
    final Resumption stored;
    final Journal journal;
    final EventFile events;
    private final Optional<QueueComponent> queue;

    /**
     * This blocks.
     *
     * @throws ProblemException if one cannot be opened. None is then left open.
     */
    public CampaignParts(DvmSpec spec, Settings settings, Selector selector, JournalFiles journals) {
        this.spec = spec;
        table = new JobTable(settings);
        stored = new Resumption(table);
        String name = settings.get(Journal.FILE);
        long maxEventBytes = (long) settings.get(EventHistory.MAX_MEBIBYTES) << 20;
        queue = QueueComponent.select(selector, settings);
        Journal opened = Journal.NONE;
        Path place = name.isEmpty()
                ? PrivateDirectories.temporaryRoot(settings.environment(), settings.directory())
                : RawText.resolve(settings.directory(), name + EVENTS_SUFFIX);
        try {
            if (name.isEmpty()) {
                events = EventFile.temporary(place, maxEventBytes);
            } else {
                opened = journals.open(RawText.resolve(settings.directory(), name), stored, spec.warnings());
                events = EventFile.at(place, !stored.isEmpty(), maxEventBytes);
            }
        } catch (IOException | ProblemException e) {
            opened.close();
            queue.ifPresent(QueueComponent::close);
            throw e instanceof ProblemException known
                    ? known
                    : new ProblemException(
                            Headline.CANNOT_WRITE.with("the DVM's events to " + RawText.of(place)),
                            Reasons.of(e),
                            name.isEmpty()
                                    ? "set TMPDIR to a directory that you can write to"
                                    : "check the permissions");
        }
        journal = opened;
    }

    /** Returns that of the machine. */
    public String name() {
        return spec.name();
    }

    Supplier<Line> lines() {
        return queue.isPresent() ? queue.get() : Line::inOrder;
    }

    /** This blocks for a bounded time. */
    @Override
    public void close() {
        journal.close();
        queue.ifPresent(QueueComponent::close);
        try {
            events.close();
        } catch (IOException e) {
            spec.warnings().accept("cannot close the file of the DVM's events: " + Reasons.of(e));
        }
    }
}
