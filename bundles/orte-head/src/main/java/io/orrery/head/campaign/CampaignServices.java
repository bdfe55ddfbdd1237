package io.orrery.head.campaign;

import io.orrery.api.JobSpec;
import io.orrery.head.journal.Journal;
import io.orrery.head.run.HeadPlatform;
import io.orrery.head.run.JobServices;
import io.orrery.head.settings.JobSettings;
import io.orrery.support.json.JsonObject;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What a campaign lends to its jobs.
 *
 * @param history takes the virtual machine's events
 * @param settings reads a job's variables, which may block
 * @param afterOnlyJob if the machine is for one job, what closes it after that
 */
public record CampaignServices(
        JobServices head,
        JobTable table,
        Journal journal,
        Consumer<Supplier<JsonObject>> history,
        BiFunction<JobSpec, Consumer<String>, JobSettings> settings,
        Optional<Runnable> afterOnlyJob) {
    HeadPlatform platform() {
        return head.platform();
    }

    boolean isForOneJob() {
        return afterOnlyJob.isPresent();
    }
}
