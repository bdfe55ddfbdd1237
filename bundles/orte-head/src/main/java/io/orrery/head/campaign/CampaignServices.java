package io.orrery.head.campaign;

import io.orrery.head.journal.Journal;
import io.orrery.head.run.HeadPlatform;
import io.orrery.head.run.JobServices;

/** What a campaign lends to its jobs. */
record CampaignServices(JobServices head, CampaignSetup setup) {

    HeadPlatform platform() {
        return head.platform();
    }

    JobTable table() {
        return setup.table();
    }

    Journal journal() {
        return setup.journal();
    }

    boolean isForOneJob() {
        return setup.afterOnlyJob().isPresent();
    }
}
