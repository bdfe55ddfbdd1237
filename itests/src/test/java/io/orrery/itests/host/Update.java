package io.orrery.itests.host;

import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.wiring.BundleWiring;

/**
 * {@code Update JAR...} is a container that replaces the example study, which is the last jar, while that waits for its first step. Orrery stays, and must not
 * keep the old classes alive. The new study then finishes.
 */
public final class Update {
    public static void main(String[] arguments) throws Exception {
        List<String> jars =
                Stream.of(arguments).filter(word -> !word.equals("--")).toList();
        Framework framework = Host.startFramework();
        BundleContext context = framework.getBundleContext();
        Host.start(context, jars.subList(0, jars.size() - 1));
        List<String> study = jars.subList(jars.size() - 1, jars.size());

        WeakReference<ClassLoader> old = runAndRemove(Host.start(context, study).get(0), context);
        Host.refresh(framework);
        Host.awaitFreed(List.of(old));
        System.out.println("old loader freed: " + (old.get() == null));

        Host.start(context, study);
        Files.createFile(Path.of("go"));
        System.out.println(Host.runStudy(context));
        framework.stop();
        framework.waitForStop(0);
    }

    private static WeakReference<ClassLoader> runAndRemove(Bundle study, BundleContext context) throws Exception {
        var runner = new Thread(new FutureTask<>(() -> Host.runStudy(context)));
        runner.start();
        while (runner.isAlive()
                && Stream.of(runner.getStackTrace())
                        .noneMatch(frame -> frame.getMethodName().equals("outcomeOf"))) {
            Thread.sleep(10);
        }
        var loader = new WeakReference<>(study.adapt(BundleWiring.class).getClassLoader());
        study.uninstall();
        runner.join();
        return loader;
    }
}
