package io.orrery.api;

import io.orrery.base.ProblemException;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** The service that runs jobs. */
@ProviderType
public interface Orrery {
    /**
     * Runs one job in a virtual machine of its own, which is gone when the job's result arrives. It does not wait for
     * daemons on other nodes: if they fail, or the job does not fit their hardware, the result says so.
     *
     * @throws ProblemException if the job is refused before anything has started
     */
    Job run(JobSpec job);

    /**
     * Starts a virtual machine for any number of jobs, at once or one after another.
     *
     * @throws ProblemException if it cannot start
     */
    Dvm start(DvmSpec dvm);

    /**
     * Connects to one of this user's resident virtual machines on this host: one that {@code orrery dvm start} has started, or that a program has
     * {@linkplain DvmSpec#withCommands opened to the commands}. It is found as the commands find it. If it has no room for another client, this waits until it
     * has, or until the thread is interrupted.
     *
     * <p>{@link Dvm#close} only disconnects, and {@link Dvm#stop} ends the machine. {@linkplain JobSpec#isDetached Detached} jobs outlive the connection and this
     * process, and the others are killed when it ends. From then on calls throw a problem with the code {@link io.orrery.base.Problem.Code#DISCONNECTED}, and
     * results that were open complete with it as their failure.
     *
     * @param name as in {@code ORRERY_DVM}; if it is empty, that variable decides
     * @throws ProblemException if there is no such machine, or it is of another release
     */
    Dvm connect(String name);

    /** Returns the open machines that {@link #start} has made, oldest first. They outlive whoever started them. */
    List<Dvm> machines();

    /** Finds one of those by its name, as a workflow manager does after its own restart. */
    default Optional<Dvm> find(String name) {
        return machines().stream()
                .filter(machine -> machine.name().equals(name))
                .findAny();
    }

    /**
     * Says where {@link #run} would put each rank. It starts nothing and resolves no names, so it takes every node to
     * have this machine's hardware, or that in {@code hwloc_base_topo_file}. The job's listener gets any warnings.
     *
     * @throws ProblemException if the job would be refused
     */
    Plan plan(JobSpec job);
}
