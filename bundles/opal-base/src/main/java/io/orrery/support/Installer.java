package io.orrery.support;

import io.orrery.base.ProblemException;
import io.orrery.mca.Inventory;
import java.nio.ByteBuffer;
import java.util.List;

/** The service that changes the components of a running container. Its calls may block. */
public interface Installer {
    /** A change that is known to work here, and that no job sees yet. Exactly one method must be called. */
    interface Change {
        void commit();

        void rollBack();
    }

    /** A jar that was installed for the ranks, which are where its {@code pmix} components run. */
    record RankJar(List<String> components, String version, ByteBuffer content) {}

    /**
     * Installs a jar beside any older version, and opens its components. One that is already here stays as it is, so
     * that a change can bring nodes level.
     *
     * @throws ProblemException if that fails, which leaves nothing behind
     */
    Change prepareInstall(byte[] jar);

    /**
     * Finds all versions of a component, which will go after their last leases.
     *
     * @param name as in {@code wireup:pmi}, or only {@code pmi}
     * @throws ProblemException if there is not exactly one such component
     */
    Change prepareRemoval(String name);

    /** Returns the version of each component that new work gets, without loading any. */
    List<Inventory.Installed> installed();

    /** Returns the jars that the ranks of a new job get. It does not block. */
    List<RankJar> rankJars();
}
