package io.orrery.itests.host;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.launch.FrameworkFactory;
import org.osgi.framework.wiring.BundleWiring;
import org.osgi.framework.wiring.FrameworkWiring;

/**
 * {@code Host ROUNDS JAR... -- JAR...} is someone else's OSGi container. It keeps the first jars. In each round it
 * installs the others, runs the example study, and removes them; then it prints its threads, descriptors, children,
 * and how many class loaders of earlier rounds are alive.
 */
public final class Host {
    public static void main(String[] arguments) throws Exception {
        List<String> words = List.of(arguments);
        Framework framework = startFramework();
        BundleContext context = framework.getBundleContext();
        for (Bundle library : start(context, words.subList(1, words.indexOf("--")))) {
            if (library.getSymbolicName().equals("com.sun.jna")) {
                Object libc = library.loadClass("com.sun.jna.NativeLibrary")
                        .getMethod("getInstance", String.class)
                        .invoke(null, "c");
                System.out.println("JNA " + library.getVersion() + " has " + libc);
            }
        }
        var loaders = new ArrayList<WeakReference<ClassLoader>>();
        for (int round = Integer.parseInt(arguments[0]); round > 0; round--) {
            // Without its journal, the study runs anew.
            Files.deleteIfExists(Path.of("study.journal"));
            runAndRemove(context, start(context, words.subList(words.indexOf("--") + 1, words.size())), loaders);
            refresh(framework);
        }
        awaitFreed(loaders);
        System.out.println("threads "
                + Thread.getAllStackTraces().keySet().stream()
                        .map(Thread::getName)
                        .filter(name -> name.contains("orrery"))
                        .toList());
        System.out.println("children " + ProcessHandle.current().children().count());
        System.out.println("loaders "
                + loaders.stream()
                        .map(WeakReference::get)
                        .filter(Objects::nonNull)
                        .toList());
        System.out.println("descriptors " + openFiles());

        framework.stop();
        framework.waitForStop(0);
    }

    /** Names them, so that one that has leaked can be told. The JVM's own threads read /proc and /sys at any time, which does not count. */
    private static List<String> openFiles() {
        var files = new ArrayList<String>();
        for (File descriptor : new File("/proc/self/fd").listFiles()) {
            try {
                files.add(Files.readSymbolicLink(descriptor.toPath()).toString().replaceAll("\\d+", "N"));
            } catch (IOException closedMeanwhile) {
                // As the one that has listed them is.
            }
        }
        return files.stream()
                .filter(file -> !file.matches("/(proc|sys)/.*"))
                .sorted()
                .toList();
    }

    static Framework startFramework() throws BundleException {
        Framework framework = ServiceLoader.load(FrameworkFactory.class)
                .findFirst()
                .orElseThrow()
                .newFramework(Map.of(Constants.FRAMEWORK_STORAGE, "storage"));
        framework.start();
        return framework;
    }

    static void refresh(Framework framework) throws InterruptedException {
        var refreshed = new CountDownLatch(1);
        framework.adapt(FrameworkWiring.class).refreshBundles(null, event -> refreshed.countDown());
        refreshed.await();
    }

    /** It gives up after a while, so that a loader that has leaked can be named. */
    static void awaitFreed(List<WeakReference<ClassLoader>> loaders) throws InterruptedException {
        // Java 17 remembers the last record whose methods it has linked, whoever that belongs to.
        record Own(Own next, long wide, int narrow, boolean flag) {}
        var unused = Set.of(new Own(null, 0, 0, false)).contains(new Own(null, 0, 0, false)) + " "
                + new Own(null, 0, 0, false).hashCode() + new Own(null, 0, 0, false);
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (System.nanoTime() - deadline < 0 && loaders.stream().anyMatch(loader -> loader.get() != null)) {
            System.gc();
            Thread.sleep(100);
        }
    }

    static Object runStudy(BundleContext context) throws Exception {
        ServiceReference<?> reference = context.getAllServiceReferences(null, "(osgi.command.scope=study)")[0];
        Object study = context.getService(reference);
        try {
            return study.getClass().getMethod("run", String.class).invoke(study, ".");
        } finally {
            context.ungetService(reference);
        }
    }

    static List<Bundle> start(BundleContext context, List<String> jars) throws BundleException {
        var bundles = new ArrayList<Bundle>();
        for (String jar : jars) {
            bundles.add(context.installBundle("file:" + jar));
        }
        for (Bundle bundle : bundles) {
            bundle.start();
        }
        return bundles;
    }

    private static void runAndRemove(
            BundleContext context, List<Bundle> bundles, List<WeakReference<ClassLoader>> loaders) throws Exception {
        System.out.println(runStudy(context));
        for (Bundle bundle : bundles) {
            loaders.add(new WeakReference<>(bundle.adapt(BundleWiring.class).getClassLoader()));
        }
        for (Bundle bundle : bundles) {
            bundle.uninstall();
        }
    }
}
