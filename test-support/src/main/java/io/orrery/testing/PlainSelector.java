package io.orrery.testing;

import io.orrery.base.Problem;
import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Lease;
import io.orrery.mca.Offer;
import io.orrery.mca.Selectable;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Selects among plain objects, in the order in which they were added. A selection list may name one, or exclude one. */
public final class PlainSelector implements Selector {
    private final Map<String, Selectable> components = new LinkedHashMap<>();
    private final Map<Lease<?>, CompletableFuture<Problem>> open = new ConcurrentHashMap<>();

    public PlainSelector with(String name, Selectable component) {
        components.put(name, component);
        return this;
    }

    /** Returns the components' names, one for each lease that has not ended. */
    public List<String> leased() {
        return open.keySet().stream().map(Lease::name).sorted().toList();
    }

    /** Does what a host does when it stops the components' bundles. */
    public void revokeAll(Problem problem) {
        open.values().forEach(revoked -> revoked.complete(problem));
    }

    @Override
    public Settings settings(
            Map<String, String> given, Map<String, String> environment, Path directory, Consumer<String> warnings) {
        return TestSettings.of(given, environment, directory);
    }

    @Override
    public Settings restore(
            Map<String, String> assignments,
            Map<String, String> environment,
            Path directory,
            Consumer<String> warnings) {
        return TestSettings.of(assignments, environment, directory);
    }

    @Override
    public <C extends Selectable> Selection<C> select(Framework<C> framework, Settings settings) {
        String list = settings.get(Variable.string(framework.name(), ""));
        var winners = new ArrayList<Lease<C>>();
        var answers = new ArrayList<Selection.Answer>();
        components.forEach((name, component) -> {
            boolean allowed = list.startsWith("^") ? !list.equals("^" + name) : list.isEmpty() || list.equals(name);
            if (allowed && framework.type().isInstance(component)) {
                Offer offer = component.query(settings);
                answers.add(new Selection.Answer(name, offer));
                if (offer instanceof Offer.Accept
                        && (winners.isEmpty() || framework.selects() == Framework.Selects.ALL)) {
                    winners.add(lease(name, framework.type().cast(component)));
                }
            }
        });
        return new Selection<>(winners, answers);
    }

    private <C> Lease<C> lease(String name, C component) {
        var revoked = new CompletableFuture<Problem>();
        var lease = new Lease<C>() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public C get() {
                return component;
            }

            @Override
            public void onRevoked(Consumer<Problem> listener) {
                var unused = revoked.thenAccept(listener);
            }

            @Override
            public void close() {
                var unused = open.remove(this);
            }
        };
        var unused = open.put(lease, revoked);
        return lease;
    }

    @Override
    public List<Framework<?>> frameworks() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Inventory inventory(Settings settings) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void closeIdle() {}
}
