package io.orrery.itests.simulation;

import io.orrery.mca.Inventory;
import io.orrery.support.Installer;
import java.util.List;

/** The components of a simulated node never change. */
final class NoSwaps implements Installer {
    @Override
    public Change prepareInstall(byte[] jar) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Change prepareRemoval(String name) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<Inventory.Installed> installed() {
        return List.of();
    }

    @Override
    public List<RankJar> rankJars() {
        return List.of();
    }
}
