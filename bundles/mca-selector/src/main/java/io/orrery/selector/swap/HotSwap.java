package io.orrery.selector.swap;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Lease;
import io.orrery.mca.Selectable;
import io.orrery.pmix.Pmix;
import io.orrery.selector.catalog.Candidate;
import io.orrery.selector.catalog.Catalog;
import io.orrery.selector.catalog.LoadFailure;
import io.orrery.selector.catalog.RankImports;
import io.orrery.selector.lease.Opener;
import io.orrery.selector.variables.Registry;
import io.orrery.support.Installer;
import io.orrery.support.Secrets;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;

/** Installs and removes components while jobs run. A selection that has begun goes on with the components that it saw. */
public final class HotSwap implements Installer {
    private final Catalog catalog;
    private final Opener opener;
    private final Supplier<List<Framework<?>>> frameworks;

    /** The bundles with pmix components. They are installed here only to be checked, listed, and have their variables known. */
    private final Map<Bundle, RankJar> forRanks = new ConcurrentSkipListMap<>();

    public HotSwap(Catalog catalog, Opener opener, Supplier<List<Framework<?>>> frameworks) {
        this.catalog = catalog;
        this.opener = opener;
        this.frameworks = frameworks;
    }

    @Override
    public Change prepareInstall(byte[] jar) {
        catalog.installBuiltIn();
        Optional<Bundle> copy = catalog.copyOf(jar);
        Bundle bundle = copy.orElseGet(() -> install(jar));
        var held = new ArrayList<Lease<?>>();
        Runnable undo = () -> {
            held.forEach(Lease::close);
            if (copy.isEmpty()) {
                catalog.uninstall(bundle);
            }
        };
        List<Candidate> fresh = Candidate.declaredBy(bundle);
        List<Candidate> replaced;
        try {
            replaced = replacedBy(fresh);
            for (Candidate candidate : fresh) {
                tryOut(candidate, held);
            }
        } catch (RuntimeException | Error e) {
            undo.run();
            throw e;
        }
        return change(
                () -> {
                    catalog.setVisible(List.of(bundle), true);
                    List<String> names = fresh.stream()
                            .filter(Candidate::isForRanks)
                            .map(Candidate::name)
                            .toList();
                    if (!names.isEmpty()) {
                        forRanks.put(
                                bundle, new RankJar(names, bundle.getVersion().toString(), ByteBuffer.wrap(jar)));
                    }
                    retire(replaced);
                    held.forEach(Lease::close);
                },
                undo);
    }

    private Bundle install(byte[] jar) {
        try {
            return catalog.install(Candidate.SWAPPED_IN + Secrets.hex(6), jar);
        } catch (BundleException e) {
            if (e.getType() == BundleException.DUPLICATE_BUNDLE_ERROR) {
                throw new ProblemException(
                        "the jar cannot be loaded",
                        "a bundle of that name and version is already installed, and has other contents or is retired",
                        "raise its Bundle-Version");
            }
            throw refusal("it is not a valid bundle: " + LoadFailure.of(e).reason());
        }
    }

    private void retire(List<Candidate> versions) {
        versions.forEach(old -> forRanks.remove(old.bundle()));
        versions.stream().filter(HotSwap::canGo).forEach(opener::retire);
    }

    /** A pmix component of the installation stays, since the ranks have it whatever a daemon does. */
    private static boolean canGo(Candidate old) {
        return !old.isForRanks() || Candidate.isSwappedIn(old.bundle());
    }

    /** Opens a component and checks its variables. Its lease is added to those held, even if the check fails. */
    private void tryOut(Candidate candidate, List<Lease<?>> held) {
        try {
            Lease<? extends Selectable> lease =
                    opener.open(candidate, frameworkOf(candidate).type()).lease();
            held.add(lease);
            RankImports.check(candidate);
            try {
                new Registry()
                        .add(
                                candidate.framework(),
                                candidate.name(),
                                lease.get().variables());
            } catch (Throwable e) {
                throw LoadFailure.thrown(candidate.describe(), "variables()", e);
            }
        } catch (LoadFailure e) {
            throw refusal(candidate.describe() + ": " + e.reason());
        }
    }

    private List<Candidate> replacedBy(List<Candidate> fresh) {
        if (fresh.isEmpty()) {
            throw refusal("its manifest declares no component; build it with bnd and @McaComponent");
        }
        var replaced = new ArrayList<Candidate>();
        for (Candidate candidate : fresh) {
            for (Candidate old :
                    catalog.candidatesOf(candidate.framework()).getOrDefault(candidate.name(), List.of())) {
                if (old.bundle().equals(candidate.bundle())) {
                    continue;
                }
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
        if (candidate.isForRanks()) {
            // A host that is no rank does not declare it.
            return Pmix.FRAMEWORK;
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
        catalog.installBuiltIn();
        List<Candidate> versions = catalog.candidates().stream()
                .filter(candidate -> name.equals(candidate.name()) || name.equals(fullName(candidate)))
                .toList();
        List<String> matches =
                versions.stream().map(HotSwap::fullName).distinct().toList();
        if (matches.size() != 1) {
            throw matches.isEmpty()
                    ? new ProblemException(Headline.NO_SUCH_COMPONENT.with(name), "", "orrery component list")
                    : new ProblemException(
                            "several components are named '" + name + "'",
                            "",
                            "name one of " + String.join(", ", matches));
        }
        if (versions.get(0).isForRanks()
                && versions.stream().map(Candidate::bundle).noneMatch(forRanks::containsKey)) {
            throw new ProblemException(
                    "ranks load " + matches.get(0) + " from their own installation",
                    "",
                    "set the variable pmix to ^" + versions.get(0).name());
        }
        return change(
                () -> {
                    catalog.setVisible(
                            versions.stream()
                                    .filter(HotSwap::canGo)
                                    .map(Candidate::bundle)
                                    .toList(),
                            false);
                    retire(versions);
                },
                () -> {});
    }

    private static String fullName(Candidate candidate) {
        return candidate.framework() + ":" + candidate.name();
    }

    private static Change change(Runnable commit, Runnable rollBack) {
        return new Change() {
            @Override
            public void commit() {
                commit.run();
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
                        .map(versions -> catalog.describe(versions.get(0), framework)))
                .toList();
    }

    @Override
    public List<RankJar> rankJars() {
        return List.copyOf(forRanks.values());
    }
}
