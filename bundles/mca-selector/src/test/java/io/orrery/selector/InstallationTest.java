package io.orrery.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;

/** The selector in an OSGi host, beside a distribution that has one jar in site/ and one mandatory setting. */
class InstallationTest {
    private static final Variable<String> RULE = Variable.string("rule", "");

    private Container container;
    private Path home;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {
        container = new Container(directory);
        home = directory.resolve("home");
        for (String folder : List.of("bin", "etc", "site")) {
            Files.createDirectories(home.resolve(folder));
        }
        Files.createFile(home.resolve("bin/orrery"));
        Files.writeString(
                home.resolve("etc/mca-params-override.conf"), "rule = site\nmca_base_suppress_override_warning = 1\n");
        Files.write(home.resolve("site/a.jar"), Container.jar("one", "a", 1, 10));
    }

    @AfterEach
    void stop() throws Exception {
        container.close();
    }

    private Settings settings(Map<String, String> given) {
        return container.selector.settings(given, Map.of("HOME", home.toString()), home, container.warnings::add);
    }

    @Test
    void theSitesJarsAndRulesApplyOnceItIsConfigured() {
        assertThat(settings(Map.of("rule", "mine")).get(RULE)).isEqualTo("mine");
        assertThat(container.bundles("a")).isEmpty();

        container.selector.configure(Map.of("home", home.toString()));

        assertThat(settings(Map.of("rule", "mine")).get(RULE)).isEqualTo("site");
        assertThat(container.winners(Container.ONE, Map.of())).containsExactly("a 1.0.0");
    }

    @Test
    void theOtherNodesInstallationCountsIfItIsHereToo() {
        assertThat(settings(Map.of("orte_prefix", "/only/there")).installation())
                .isEmpty();
        assertThat(settings(Map.of("orte_prefix", home.toString())).get(RULE)).isEqualTo("site");
        assertThat(container.bundles("a")).hasSize(1);
    }

    @Test
    void anInstallationThatIsNotThereIsNoWayAroundTheRules() {
        container.selector.configure(Map.of("home", home + "-typo"));

        assertThatThrownBy(() -> settings(Map.of())).hasMessageContainingAll("home-typo", "configuration io.orrery");
    }

    @Test
    void theSitesJarsDoNotStayInTheHost() throws Exception {
        settings(Map.of("orte_prefix", home.toString()));
        container.selector.deactivate();
        assertThat(container.bundles("a")).isEmpty();

        container
                .context()
                .installBundle(
                        "orrery-path:/left/by/a/crash.jar", new ByteArrayInputStream(Container.jar("one", "a", 1, 10)));
        var restarted = new OsgiSelector(container.context(), Map.of());
        assertThat(container.bundles("a")).isEmpty();
        restarted.deactivate();
    }

    @Test
    void aJarThatTheHostHasIsLeftAsItIs() throws Exception {
        byte[] jar = Files.readAllBytes(home.resolve("site/a.jar"));
        Bundle own = container.context().installBundle("host", new ByteArrayInputStream(jar));
        own.start();

        settings(Map.of("orte_prefix", home.toString()));
        container.selector.prepareInstall(jar).rollBack();
        container.selector.prepareInstall(jar).commit();

        assertThat(container.winners(Container.ONE, Map.of())).containsExactly("a 1.0.0");
        assertThat(container.bundles("a")).containsExactly(own);
        assertThat(container.warnings).isEmpty();
        assertThatThrownBy(() -> container.selector.prepareInstall(Container.jar("one", "a", 1, 11)))
                .hasMessageContaining("other contents");
    }
}
