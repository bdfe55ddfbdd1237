package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.header.Parameters;
import aQute.bnd.osgi.Domain;
import io.orrery.mca.McaComponent;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The dependencies between bundles, and between the packages of each, point one way. bnd reads them from byte code. */
class ArchitectureIT {

    private final Map<String, Set<String>> imports = new TreeMap<>();
    private final Map<String, String> exporterOf = new TreeMap<>();
    private final Map<String, Parameters> exports = new TreeMap<>();
    private final Map<String, File> jars = new TreeMap<>();

    @BeforeEach
    void readManifests() throws IOException {
        for (File module :
                Manual.ROOT.resolve("bundles").toFile().listFiles(file -> new File(file, "pom.xml").exists())) {
            String name = module.getName();
            jars.put(name, jarOf(name, module));
            try (var jar = new JarFile(jars.get(name))) {
                Attributes manifest = jar.getManifest().getMainAttributes();
                imports.put(name, new Parameters(manifest.getValue("Import-Package")).keySet());
                exports.put(name, new Parameters(manifest.getValue("Export-Package")));
                exports.get(name).keySet().forEach(exported -> exporterOf.put(exported, name));
            }
        }
    }

    private static File jarOf(String name, File module) {
        return new File(module, "target/" + name + "-" + System.getProperty("orrery.version") + ".jar");
    }

    /** Returns a pattern for the bundles that one may use. */
    private static String allowedFor(String bundle) {
        String support = "opal-(base|linux|pmi)";
        return switch (bundle) {
            case "opal-base" -> "";
            case "opal-linux", "mca-selector" -> "opal-base";
            case "orte-api" -> "opal-base";
            case "orte-node", "orte-link" -> support + "|orte-(api|protocol)";
            case "orte-placement" -> "opal-base|orte-api";
            case "orte-head" -> support + "|orte-(api|protocol|placement)";
            case "orte-cli" -> support + "|orte-(api|protocol)|opal-rank";
            case "orte-dvm" -> support + "|orte-(api|protocol|cli)";
            default -> bundle.matches("opal-.*|pmix-.*|hwloc") ? support : support + "|orte-api";
        };
    }

    @Test
    void eachBundleUsesOnlyContractsAndSupport() {
        assertThat(imports.get("orte-head")).contains("io.orrery.placement");
        imports.forEach((bundle, packages) -> assertThat(packages.stream()
                        .filter(name -> name.startsWith("io.orrery."))
                        .map(name -> exporterOf.getOrDefault(name, name)))
                .as("what %s uses", bundle)
                .allMatch(used -> used.equals(bundle) || used.matches(allowedFor(bundle))));
    }

    @Test
    void componentsTheHeadAndTheNodeExportNothing() {

        assertThat(Set.copyOf(exporterOf.values()))
                .containsExactlyInAnyOrder(
                        "opal-base",
                        "opal-linux",
                        "opal-pmi",
                        "opal-rank",
                        "orte-api",
                        "orte-cli",
                        "orte-protocol",
                        "orte-placement");
    }

    @Test
    void theApiExportsNothingInternalAndNeedsNoNativeCode() {
        assertThat(exports.get("orte-api"))
                .containsKey("io.orrery.api")
                .allSatisfy(
                        (name, directives) -> assertThat(directives).as(name).doesNotContainKey("x-internal:"));
        // What opal-base needs, a user of the API needs too.
        for (String bundle : List.of("orte-api", "opal-base")) {
            assertThat(imports.get(bundle))
                    .as("what %s imports", bundle)
                    .noneMatch(name -> name.startsWith("com.sun.jna") || "opal-linux".equals(exporterOf.get(name)));
        }
    }

    @Test
    void noComponentKnowsTheMessagesBetweenHeadAndNode() throws IOException {
        var components = new ArrayList<String>();
        for (String bundle : jars.keySet()) {
            if (Domain.domain(jars.get(bundle)).getProvideCapability().containsKey(McaComponent.NAMESPACE)) {
                components.add(bundle);
                assertThat(imports.get(bundle))
                        .as("what %s imports", bundle)
                        .doesNotContainAnyElementsOf(
                                exports.get("orte-protocol").keySet());
            }
        }
        assertThat(components).contains("hwloc", "grpcomm-rcd", "plm-rsh", "wireup-pmi");
    }

    @Test
    void thePackagesOfNoBundleFormACycle() throws Exception {
        jars.put("launcher", jarOf("launcher", Manual.ROOT.resolve("launcher").toFile()));
        var cycles = new ArrayList<String>();
        for (File jar : jars.values()) {
            cycles.addAll(PackageGraph.of(jar).usesInCycles());
        }
        assertThat(cycles).isEmpty();
    }

    @Test
    void aCycleIsFoundWhateverItsLength(@TempDir Path directory) throws Exception {
        for (String use : List.of("a b", "b c", "c a", "d a")) {
            String[] ends = use.split(" ");
            Files.writeString(
                    directory.resolve(ends[0] + "1.java"),
                    "package %1$s; public class %1$s1 { Object next() { return new %2$s.%2$s1(); } }"
                            .formatted(ends[0], ends[1]));
        }
        Path classes = Release.compile(directory, List.of(), directory.resolve("classes"));
        assertThat(PackageGraph.of(classes.toFile()).usesInCycles())
                .containsExactly("a uses b in [a1]", "b uses c in [b1]", "c uses a in [c1]");
    }

    @Test
    void noBundleUsesAFrameworksOwnClassesOrTheJdks() {
        imports.forEach((bundle, packages) -> assertThat(packages)
                .as("what %s imports", bundle)
                .noneMatch(name -> name.matches("org\\.apache\\.felix.*|sun\\..*|jdk\\..*")));
    }
}
