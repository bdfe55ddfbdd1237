package io.orrery.selector;

import io.orrery.base.ProblemException;
import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Lease;
import io.orrery.mca.Selectable;
import io.orrery.pmix.Pmix;
import io.orrery.support.Installer;
import io.orrery.support.Secrets;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/** Installs and removes components while jobs run. A change takes effect between two selections, never within one. */
final class HotSwap implements Installer {
    private final BundleContext context;
    private final Catalog catalog;
    private final Opener opener;
    private final Leases leases;
    private final Lock betweenSelections;
    private final Supplier<List<Framework<?>>> frameworks;

    HotSwap(
            BundleContext context,
            Catalog catalog,
            Opener opener,
            Leases leases,
            Lock betweenSelections,
            Supplier<List<Framework<?>>> frameworks) {
        this.context = context;
        this.catalog = catalog;
        this.opener = opener;
        this.leases = leases;
        this.betweenSelections = betweenSelections;
        this.frameworks = frameworks;
    }

    @Override
    public Change prepareInstall(byte[] jar) {
        Bundle bundle;
        try {
            bundle = SiteJars.install(context, Catalog.SWAPPED_IN + Secrets.hex(6), new ByteArrayInputStream(jar));
        } catch (BundleException e) {
            throw refusal(
                    e.getType() == BundleException.DUPLICATE_BUNDLE_ERROR
                            ? "a bundle of that name and version is already installed"
                            : "it is not a valid bundle: " + LoadFailure.of(e).reason());
        }
        var held = new ArrayList<Lease<?>>();
        Runnable undo = () -> {
            held.forEach(Lease::close);
            Leases.uninstall(bundle);
        };
        try {
            List<Candidate> fresh = Catalog.promisedBy(bundle);
            List<Candidate> replaced = replacedBy(fresh);
            bundle.start(Bundle.START_TRANSIENT);
            for (Candidate candidate : fresh) {
                Lease<? extends Selectable> lease = leases.acquire(
                        candidate,
                        catalog.serviceOf(candidate),
                        frameworkOf(candidate).type());
                held.add(lease);
                new Registry()
                        .add(
                                candidate.framework(),
                                candidate.name(),
                                lease.get().variables());
            }
            return change(
                    () -> {
                        catalog.show(bundle);
                        retire(replaced);
                        held.forEach(Lease::close);
                    },
                    undo);
        } catch (LoadFailure | BundleException | RuntimeException | LinkageError e) {
            undo.run();
            throw e instanceof ProblemException known
                    ? known
                    : refusal((e instanceof LoadFailure failure ? failure : LoadFailure.of(e)).reason());
        }
    }

    private List<Candidate> replacedBy(List<Candidate> fresh) {
        if (fresh.isEmpty()) {
            throw refusal("its manifest promises no component; build it with bnd and @McaComponent");
        }
        var replaced = new ArrayList<Candidate>();
        for (Candidate candidate : fresh) {
            for (Candidate old :
                    catalog.candidatesOf(candidate.framework()).getOrDefault(candidate.name(), List.of())) {
                if (old.version().compareTo(candidate.version()) >= 0) {
                    throw new ProblemException(
                            "the jar would never be used",
                            "it has version " + candidate.version() + ", beside the " + old.describe(),
                            "raise its Bundle-Version, or remove " + old.framework() + ":" + old.name() + " first");
                }
                replaced.add(old);
            }
        }
        return replaced;
    }

    private Framework<?> frameworkOf(Candidate candidate) {
        if (candidate.framework().equals(Pmix.FRAMEWORK.name())) {
            throw new ProblemException(
                    "a pmix component is of no use in a daemon",
                    "it runs in the ranks",
                    "name its folder in ORRERY_MCA_mca_base_component_path when you submit");
        }
        return frameworks.get().stream()
                .filter(framework -> framework.name().equals(candidate.framework()))
                .findAny()
                .orElseThrow(() -> refusal("there is no framework '" + candidate.framework() + "'"));
    }

    private static ProblemException refusal(String reason) {
        return new ProblemException("the jar cannot be loaded", reason, "");
    }

    @Override
    public Change prepareRemoval(String name) {
        catalog.installAll();
        List<Candidate> versions = catalog.candidates().stream()
                .filter(candidate -> name.equals(candidate.name()) || name.equals(fullName(candidate)))
                .toList();
        List<String> matches =
                versions.stream().map(HotSwap::fullName).distinct().toList();
        if (matches.size() != 1) {
            throw matches.isEmpty()
                    ? new ProblemException("there is no component '" + name + "'", "", "orrery component list")
                    : new ProblemException(
                            "several components are named '" + name + "'",
                            "",
                            "name one of " + String.join(", ", matches));
        }
        return change(
                () -> {
                    versions.forEach(candidate -> catalog.hide(candidate.bundle()));
                    retire(versions);
                },
                () -> {});
    }

    private static String fullName(Candidate candidate) {
        return candidate.framework() + ":" + candidate.name();
    }

    private void retire(List<Candidate> versions) {
        for (Candidate old : versions) {
            opener.closeIdle(old.bundle()::equals);
            leases.retire(old);
        }
    }

    private Change change(Runnable commit, Runnable rollBack) {
        return new Change() {
            @Override
            public void commit() {
                betweenSelections.lock();
                try {
                    commit.run();
                } finally {
                    betweenSelections.unlock();
                }
            }

            @Override
            public void rollBack() {
                rollBack.run();
            }
        };
    }

    @Override
    public List<Inventory.Installed> installed() {
        return frameworks.get().stream()
                .flatMap(framework -> catalog.candidatesOf(framework.name()).values().stream()
                        .map(versions -> versions.get(0).asInstalled(framework)))
                .toList();
    }
}
