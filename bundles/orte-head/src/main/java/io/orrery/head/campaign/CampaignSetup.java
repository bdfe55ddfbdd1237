package io.orrery.head.campaign;

import io.orrery.api.JobSpec;
import io.orrery.head.journal.Journal;
import io.orrery.head.settings.JobSettings;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.queue.Line;
import io.orrery.support.json.JsonObject;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What sets a virtual machine for one job apart from one for many.
 *
 * @param name empty to make one up
 * @param history takes the virtual machine's events
 * @param settings reads a job's variables, which may block
 * @param afterOnlyJob if the machine is for one job, what closes it after that
 */
public record CampaignSetup(
        String name,
        JobTable table,
        Supplier<Line> lines,
        Journal journal,
        Consumer<Supplier<JsonObject>> history,
        BiFunction<JobSpec, Consumer<String>, JobSettings> settings,
        Optional<Runnable> afterOnlyJob) {

    /** Returns one with no name, queue component, journal, history or defaults for its jobs. */
    public static CampaignSetup plain(Settings machine, Selector selector, Optional<Runnable> afterOnlyJob) {
        return new CampaignSetup(
                "",
                new JobTable(machine),
                Line::inOrder,
                Journal.NONE,
                event -> {},
                (job, warnings) -> JobSettings.of(job, null, selector, warnings),
                afterOnlyJob);
    }
}
