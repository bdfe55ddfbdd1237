package io.orrery.itests.unruly;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.osgi.service.component.annotations.Component;

/** A vendor's component that throws, or blocks for ever, in the call that a variable names. */
@Component
@McaComponent(framework = "wireup", component = "unruly", priority = 50, variables = "wireup_unruly_fault")
public final class UnrulyWireup implements Wireup {
    private static final Variable<String> FAULT = Variable.string("wireup_unruly_fault", "throw:CALL or block:CALL");

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(50);
    }

    @Override
    public List<Variable<?>> variables() {
        return List.of(FAULT);
    }

    private static void misbehave(WireupJob job, String call) {
        String fault = job.settings().get(FAULT);
        if (fault.equals("throw:" + call)) {
            throw new AssertionError("unruly in " + call);
        }
        if (fault.equals("block:" + call)) {
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    @Override
    public Session open(WireupJob job) {
        misbehave(job, "open");
        return new Session() {
            @Override
            public void prepare(RankSetup rank) {
                misbehave(job, "prepare");
            }

            @Override
            public void ended(int rank) {
                misbehave(job, "ended");
            }

            @Override
            public void close() {
                misbehave(job, "close");
            }
        };
    }
}
