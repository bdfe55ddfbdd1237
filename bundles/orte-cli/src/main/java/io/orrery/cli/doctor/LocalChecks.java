package io.orrery.cli.doctor;

import io.orrery.command.Invocation;
import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The steps that need no other process: this machine's facts, the variables, and each framework's selection. */
record LocalChecks(Selector selector, Steps steps, Findings findings) {
    /** Returns the settings, unless they cannot be read. */
    Optional<Settings> run(Map<String, String> parameters, Invocation invocation) {
        steps.run("describe this machine", () -> MachineSurvey.here(invocation.environment()))
                .ifPresent(facts -> findings.here = facts);
        Optional<Settings> settings = steps.run(
                "read the settings",
                () -> selector.settings(
                        parameters, invocation.environment(), invocation.directory(), findings.warnings::add));
        settings.ifPresent(this::examine);
        return settings;
    }

    private void examine(Settings settings) {
        steps.run("load the components", () -> changed(settings)).ifPresent(findings.settings::addAll);
        for (Framework<?> framework : selector.frameworks()) {
            steps.run("select " + framework.name(), () -> choose(framework, settings))
                    .ifPresent(findings.choices::add);
        }
    }

    private List<Findings.Setting> changed(Settings settings) {
        return selector.inventory(settings).variables().stream()
                .map(Inventory.Declared::variable)
                .filter(settings::isSet)
                .map(variable -> new Findings.Setting(
                        variable.name(),
                        valueOf(variable, settings),
                        settings.origin(variable).describe()))
                .toList();
    }

    private static <T> String valueOf(Variable<T> variable, Settings settings) {
        // These carry a user's own variables and options. The redactor knows only the environment, so it would miss a
        // secret that a parameter file has set.
        boolean mayHoldSecret =
                variable.name().endsWith("_env_list") || variable.name().endsWith("_args");
        return mayHoldSecret ? "(not shown)" : variable.type().format(settings.get(variable));
    }

    private Findings.Choice choose(Framework<?> framework, Settings settings) {
        try (Selection<?> selection = selector.select(framework, settings)) {
            return new Findings.Choice(
                    framework.name(),
                    selection.winners().stream().map(Lease::name).toList(),
                    selection.answers());
        }
    }
}
