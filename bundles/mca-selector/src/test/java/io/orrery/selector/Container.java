package io.orrery.selector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.mca.Declarations;
import io.orrery.mca.Framework;
import io.orrery.mca.Selection;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.apache.felix.framework.Felix;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/** A real Felix with Declarative Services, a selector, and a component path that tests put jars on. */
final class Container implements AutoCloseable {
    static final Framework<Demo> ONE = new Framework<>("one", Demo.class, Framework.Selects.ONE, "");
    static final Framework<Demo> ALL = new Framework<>("all", Demo.class, Framework.Selects.ALL, "");

    final OsgiSelector selector;
    final List<String> calls = new CopyOnWriteArrayList<>();
    final List<String> warnings = new CopyOnWriteArrayList<>();
    final List<String> log = new CopyOnWriteArrayList<>();
    volatile Demo.Script script = call -> {};

    private final Logger logger = Logger.getLogger("io.orrery");

    private final Felix felix;
    private final Path site;

    Container(Path directory) throws Exception {
        logger.setFilter(entry -> !log.add(entry.getMessage()));
        site = Files.createDirectory(directory.resolve("site"));
        felix = new Felix(Map.of(
                "org.osgi.framework.storage",
                directory.resolve("cache").toString(),
                "org.osgi.framework.system.packages.extra",
                "io.orrery.selector,org.osgi.service.component;org.osgi.service.component.runtime;org.osgi.service.component.runtime.dto;version=1.5,"
                        + "org.osgi.util.promise;version=1.3",
                "felix.service.urlhandlers",
                "false",
                "ds.log.enabled",
                "false",
                "felix.log.level",
                "0"));
        felix.start();
        BundleContext context = felix.getBundleContext();
        context.installBundle(Class.forName("org.apache.felix.scr.impl.Activator")
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toString())
                .start();
        Demo.Script recording = call -> {
            calls.add(call);
            script.on(call);
        };
        context.registerService(Demo.Script.class, recording, null);
        context.registerService(
                Declarations.class,
                new Declarations() {
                    @Override
                    public List<Framework<?>> frameworks() {
                        return List.of(ONE, ALL);
                    }

                    @Override
                    public List<Variable<?>> variables() {
                        return List.of();
                    }
                },
                null);
        selector = new OsgiSelector(context, Map.of());
    }

    /** Returns a bundle with one {@link Demo}, which declines if its priority is negative. */
    static byte[] jar(String framework, String name, int major, int priority) throws IOException {
        var manifest = new Manifest();
        Map.of(
                        "Manifest-Version", "1.0",
                        "Bundle-ManifestVersion", "2",
                        "Bundle-SymbolicName", name,
                        "Bundle-Version", major + ".0.0",
                        "Import-Package", "io.orrery.selector",
                        "Service-Component", "demo.xml",
                        "Provide-Capability",
                                "io.orrery.mca;framework=" + framework + ";component=" + name + ";priority:Long="
                                        + priority)
                .forEach(manifest.getMainAttributes()::putValue);
        var bytes = new ByteArrayOutputStream();
        try (var jar = new JarOutputStream(bytes, manifest)) {
            jar.putNextEntry(new JarEntry("demo.xml"));
            jar.write("""
                    <scr:component xmlns:scr="http://www.osgi.org/xmlns/scr/v1.4.0" name="demo" init="2">
                      <implementation class="io.orrery.selector.Demo"/>
                      <service><provide interface="io.orrery.selector.Demo"/></service>
                      <property name="mca.framework" value="%s"/>
                      <property name="mca.component" value="%s"/>
                      <property name="mca.priority" type="Integer" value="%d"/>
                    </scr:component>
                    """.formatted(framework, name, priority).getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    void add(String framework, String name, int major, int priority) throws IOException {
        Files.write(site.resolve(name + "-" + major + ".jar"), jar(framework, name, major, priority));
    }

    Settings settings(Map<String, String> variables) {
        var given = new HashMap<>(variables);
        given.putAll(Map.of("mca_base_component_path", site.toString(), "mca_base_param_files", "none"));
        return selector.settings(given, Map.of(), site, warnings::add);
    }

    /** Returns the names and versions of the winners, whose leases it ends. */
    List<String> winners(Framework<Demo> framework, Map<String, String> variables) {
        try (Selection<Demo> selection = selector.select(framework, settings(variables))) {
            return selection.winners().stream()
                    .map(lease -> lease.name() + " " + lease.version())
                    .toList();
        }
    }

    BundleContext context() {
        return felix.getBundleContext();
    }

    /** Returns the installed versions of a component. */
    List<Bundle> bundles(String name) {
        return Stream.of(felix.getBundleContext().getBundles())
                .filter(bundle -> name.equals(bundle.getSymbolicName()))
                .toList();
    }

    @Override
    public void close() throws BundleException {
        script = call -> {};
        selector.deactivate();
        logger.setFilter(null);
        felix.stop();
        try {
            felix.waitForStop(0);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
