package io.orrery.cli.run;

import io.orrery.cli.foreground.ForwardedSignals;
import io.orrery.cli.foreground.JobMessages;
import io.orrery.cli.foreground.SignalRelay;
import io.orrery.mca.Declarations;
import io.orrery.mca.Framework;
import io.orrery.mca.Variable;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Declares the variables that the command line itself obeys. */
@Component
public final class CommandLineVariables implements Declarations {
    @Override
    public List<Framework<?>> frameworks() {
        return List.of();
    }

    @Override
    public List<Variable<?>> variables() {
        return List.of(
                JobMessages.QUIET,
                JobMessages.PROGRESS,
                SignalRelay.JOB_CONTROL,
                ForwardedSignals.VARIABLE,
                Debugger.TEMPLATES);
    }
}
