package io.orrery.itests.simulation;

import io.orrery.base.Problem;
import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Lease;
import io.orrery.mca.Selectable;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.wireup.Wireup;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Leases a {@link ErraticWireup}, and counts the leases. */
record SimulatedSelector(Reality reality) implements Selector {
    @Override
    public Settings settings(
            Map<String, String> given, Map<String, String> environment, Path directory, Consumer<String> warnings) {
        return new SimulatedSettings(given, warnings);
    }

    @Override
    public Settings restore(
            Map<String, String> assignments,
            Map<String, String> environment,
            Path directory,
            Consumer<String> warnings) {
        return new SimulatedSettings(assignments, warnings);
    }

    @Override
    public <C extends Selectable> Selection<C> select(Framework<C> framework, Settings settings) {
        C component = framework.type().cast(new ErraticWireup(reality, SimulatedSettings.isFaulty(settings)));
        Runnable release = reality.hold("lease");
        return new Selection<>(
                List.of(new Lease<C>() {
                    @Override
                    public String name() {
                        return "erratic";
                    }

                    @Override
                    public C get() {
                        return component;
                    }

                    @Override
                    public void onRevoked(Consumer<Problem> listener) {}

                    @Override
                    public void close() {
                        release.run();
                    }
                }),
                List.of());
    }

    @Override
    public List<Framework<?>> frameworks() {
        return List.of(Wireup.FRAMEWORK);
    }

    @Override
    public Inventory inventory(Settings settings) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void closeIdle() {}
}
