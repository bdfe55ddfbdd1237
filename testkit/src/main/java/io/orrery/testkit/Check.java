package io.orrery.testkit;

import io.orrery.base.ProblemException;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import io.orrery.mca.Framework;
import io.orrery.mca.Offer;
import io.orrery.mca.Selectable;
import io.orrery.mca.Selection;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.pmix.Pmix;
import io.orrery.queue.QueuePolicy;
import io.orrery.ras.AllocationSource;
import io.orrery.topo.TopologySource;
import io.orrery.wireup.Wireup;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code kit/check}: holds an installed component to its framework's contract. {@link PmixContract} does that for ranks. */
public final class Check {
    private static final String USAGE = "kit/check FRAMEWORK NAME [--host LIST] [--mca NAME VALUE]...";
    private static final int BROKEN = 1;
    private static final int NOT_CHECKED = 2;

    private record Contract<C extends Selectable>(Framework<C> framework, Promises<C> promises) {}

    private interface Promises<C> {
        void check(C component, Subject subject, Verdicts verdicts);
    }

    private static final List<Contract<?>> CONTRACTS = List.of(
            new Contract<>(
                    Grpcomm.FRAMEWORK, (component, subject, verdicts) -> GrpcommContract.check(component, verdicts)),
            new Contract<>(DaemonLauncher.FRAMEWORK, PlmContract::check),
            new Contract<>(QueuePolicy.FRAMEWORK, QueueContract::check),
            new Contract<>(
                    AllocationSource.FRAMEWORK,
                    (component, subject, verdicts) -> RasContract.check(
                            component,
                            settings -> subject.offer(AllocationSource.FRAMEWORK, settings) instanceof Offer.Accept,
                            environment -> subject.settings(subject.parameters(), environment),
                            System.getenv(),
                            verdicts)),
            new Contract<>(
                    TopologySource.FRAMEWORK,
                    (component, subject, verdicts) -> TopoContract.check(component, subject.settings(), verdicts)),
            new Contract<>(
                    Wireup.FRAMEWORK, (component, subject, verdicts) -> WireupContract.check(subject, verdicts)));

    private Check() {}

    public static void main(String[] arguments) {
        int status;
        try {
            status = run(List.of(arguments));
        } catch (ProblemException e) {
            System.err.print(e.problem().render());
            status = NOT_CHECKED;
        }
        System.exit(status);
    }

    private static int run(List<String> words) {
        if (words.contains("--help") || words.contains("-h")) {
            System.out.println("usage: " + USAGE + "\nThe frameworks are " + frameworks()
                    + ". Start the check of pmix as a job of three ranks or more.");
            return 0;
        }
        if (words.size() < 2) {
            throw new ProblemException("name a framework and a component", "", USAGE);
        }
        Contract<?> contract = CONTRACTS.stream()
                .filter(known -> known.framework().name().equals(words.get(0)))
                .findAny()
                .orElseThrow(() -> new ProblemException(
                        "there is no framework '" + words.get(0) + "'", "", "name one of " + frameworks()));
        var parameters = new HashMap<String, String>();
        String hosts = "";
        for (int at = 2; at < words.size(); at++) {
            if (words.get(at).equals("--host") && at + 1 < words.size()) {
                hosts = words.get(++at);
            } else if (words.get(at).equals("--mca") && at + 2 < words.size()) {
                parameters.put(words.get(at + 1), words.get(at + 2));
                at += 2;
            } else {
                throw new ProblemException("'" + words.get(at) + "' is no option, or lacks its value", "", USAGE);
            }
        }
        parameters.put(words.get(0), words.get(1));
        var verdicts = new Verdicts(System.out::println);
        try (EmbeddedOrrery orrery = Standalone.start()) {
            check(contract, new Subject(orrery, hosts, parameters), verdicts);
        }
        return verdicts.allKept() ? 0 : BROKEN;
    }

    private static String frameworks() {
        return Stream.concat(
                        Stream.of(Pmix.FRAMEWORK.name()),
                        CONTRACTS.stream().map(contract -> contract.framework().name()))
                .sorted()
                .collect(Collectors.joining(", "));
    }

    private static <C extends Selectable> void check(Contract<C> contract, Subject subject, Verdicts verdicts) {
        try (Selection<C> selection = subject.orrery().selector().select(contract.framework(), subject.settings())) {
            if (selection.winners().size() != 1) {
                throw new ProblemException(
                        "the component cannot be checked here",
                        selection.declines(),
                        "name one component, and run the check where that is meant to serve");
            }
            C component = selection.winners().get(0).get();
            checkQueries(contract.framework(), component, subject, verdicts);
            contract.promises().check(component, subject, verdicts);
        }
    }

    /** These promises are the same in every framework. */
    private static void checkQueries(Framework<?> framework, Selectable component, Subject subject, Verdicts verdicts) {
        verdicts.check(
                "a second query gets the same answer",
                () -> Verdicts.requireEqual(component.query(subject.settings()), component.query(subject.settings())));
        verdicts.check("it accepts, or declines with a reason, in an empty environment", () -> {
            Offer offer = subject.offer(framework, subject.settings(subject.parameters(), Map.of()));
            Verdicts.require(
                    !(offer instanceof Offer.Decline decline && decline.reason().isBlank()), "it gives no reason");
        });
        verdicts.check("its annotation names its variables", () -> {
            for (Variable<?> variable : component.variables()) {
                // A name that Orrery does not know goes to the ranks' Open MPI.
                Settings given = subject.settings(Map.of(variable.name(), defaultOf(variable)), Map.of());
                Verdicts.require(
                        !given.exports().containsKey("OMPI_MCA_" + variable.name()),
                        "@McaComponent lacks " + variable.name());
            }
        });
    }

    private static <T> String defaultOf(Variable<T> variable) {
        return variable.type().format(variable.defaultValue());
    }
}
