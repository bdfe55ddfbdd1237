package io.orrery.itests.guest;

import io.orrery.api.JobSpec;
import io.orrery.api.Orrery;
import io.orrery.api.Output;
import io.orrery.api.Program;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Runs a job as soon as its host has Orrery, and then stops the host. */
@Component(immediate = true)
public final class OneJob {
    @Activate
    public OneJob(@Reference Orrery orrery, BundleContext context) throws BundleException {
        orrery.run(JobSpec.builder()
                        .program(Program.of("sh", "-c", "echo rank $PMI_RANK has stamp $STAMP")
                                .withRanks(1))
                        .output(new Output.Merged(System.out, System.err, false))
                        .build())
                .result()
                .join();
        context.getBundle(0).stop();
    }
}
