package io.orrery.cli;

import io.orrery.api.Orrery;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code orrery run}: one job, in a virtual machine that lives as long as the job. */
@Component(property = {Command.NAME + "=run", Command.SUMMARY + "=Run one job"})
public final class RunCommand implements Command {
    private final Orrery orrery;

    @Activate
    public RunCommand(@Reference Orrery orrery) {
        this.orrery = orrery;
    }

    @Override
    public int execute(Invocation invocation) {
        var parser = new JobLineParser("run", JobOptions.all());
        JobLine line = parser.parse(invocation);
        if (!line.help) {
            return new Foreground(invocation).run(line.toJob(), orrery::run);
        }
        invocation.print("""
                Usage: orrery run [options] PROGRAM [ARGUMENTS] [: [options] PROGRAM [ARGUMENTS]]...

                Runs one job. MPICH, Intel MPI and Open MPI programs need no flag that names their MPI.

                """ + parser.help() + """

                Examples:
                  orrery run -n 4 ./app input.dat
                  orrery run --oversubscribe -n 1 ./master : -n 15 -x OMP_NUM_THREADS=1 ./worker
                  orrery run -n 2 --tag-output --timeout 600 python3 solve.py
                """);
        return 0;
    }
}
