package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.header.Parameters;
import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The dependencies between bundles point one way. bnd derives the manifests' imports from the byte code. */
class ArchitectureIT {

    private final Map<String, Set<String>> imports = new TreeMap<>();
    private final Map<String, String> exporterOf = new TreeMap<>();

    @BeforeEach
    void readManifests() throws IOException {
        for (File module :
                Manual.ROOT.resolve("bundles").toFile().listFiles(file -> new File(file, "pom.xml").exists())) {
            String name = module.getName();
            try (var jar = new JarFile(
                    new File(module, "target").listFiles(file -> file.getName().matches(name + "-.*\\d\\.jar"))[0])) {
                Attributes manifest = jar.getManifest().getMainAttributes();
                imports.put(name, new Parameters(manifest.getValue("Import-Package")).keySet());
                new Parameters(manifest.getValue("Export-Package"))
                        .keySet()
                        .forEach(exported -> exporterOf.put(exported, name));
            }
        }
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
                        "orte-protocol",
                        "orte-placement");
    }

    @Test
    void noBundleUsesAFrameworksOwnClassesOrTheJdks() {
        imports.forEach((bundle, packages) -> assertThat(packages)
                .as("what %s imports", bundle)
                .noneMatch(name -> name.matches("org\\.apache\\.felix.*|sun\\..*|jdk\\..*")));
    }
}
