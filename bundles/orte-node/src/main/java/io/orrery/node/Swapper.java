package io.orrery.node;

import io.orrery.base.Problem;
import io.orrery.base.RawText;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.Installer;
import io.orrery.support.Problems;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * This node's part in a hot swap. It runs on the thread that selects components for jobs, and so in order with those.
 */
final class Swapper {
    private final Installer installer;
    private final NodeServices services;
    private Installer.@Nullable Change prepared;

    Swapper(Installer installer, NodeServices services) {
        this.installer = installer;
        this.services = services;
    }

    void obey(Order.Swap order) {
        services.chores.execute(() -> {
            var report = new Report.Swapped(attempt(order));
            services.loop.execute(() -> services.head.accept(report));
        });
    }

    private Optional<Problem> attempt(Order.Swap order) {
        Installer.Change change = prepared;
        prepared = null;
        try {
            if (change != null && order.step() == Order.Swap.Step.COMMIT) {
                change.commit();
            } else if (change != null) {
                change.rollBack();
            }
            prepared = switch (order.step()) {
                case PREPARE_INSTALL -> installer.prepareInstall(order.subject().array());
                case PREPARE_REMOVAL ->
                    installer.prepareRemoval(RawText.decode(order.subject().array()));
                case COMMIT, ROLL_BACK -> null;
            };
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of(Problems.of(e));
        }
    }
}
