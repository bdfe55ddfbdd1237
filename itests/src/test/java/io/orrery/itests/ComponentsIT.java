package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.itests.relay.RelayPmix;
import io.orrery.itests.stamp.StampWireup;
import org.junit.jupiter.api.Test;

/** A site's own components, and what {@code orrery info} says of them. */
class ComponentsIT extends ShellTest {
    private void drop(String version, String... instructions) throws Exception {
        VendorJars.build(
                directory.resolve(".orrery/components/stamp-" + version + ".jar"),
                StampWireup.class,
                version,
                instructions);
    }

    @Test
    void aJarInSiteTakesPart() throws Exception {
        sh("cp -a " + DISTRIBUTION + " copy").ok();
        VendorJars.build(directory.resolve("copy/site/stamp.jar"), StampWireup.class, "1.0.0");
        assertThat(sh("copy/bin/orrery run -n 1 printenv STAMP")).isEqualTo(new Result(0, "1.0.0\n", ""));
        assertThat(sh("copy/bin/orrery run -n 1 --mca mca_base_component_disable_dlopen 1 env")
                        .ok())
                .doesNotContain("STAMP");
    }

    @Test
    void aJarMayImportAnyPartOfTheJdk() throws Exception {
        drop("1.0.0", "Import-Package", "java.sql,java.net.http,javax.security.auth,com.sun.net.httpserver,*");
        assertThat(run("-n 1 printenv STAMP")).isEqualTo(new Result(0, "1.0.0\n", ""));
    }

    @Test
    void brokenJarsAreNamedAndSkipped() throws Exception {
        drop("1.0.0");
        drop("6.0.0");
        drop("7.0.0", "Import-Package", "com.example.absent,*");
        write(".orrery/components/junk.jar", "not a jar");
        Result result = run("-n 1 printenv STAMP");
        assertThat(result.ok()).isEqualTo("1.0.0\n");
        assertThat(result.err().lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("junk.jar", "not a jar"),
                        line -> assertThat(line).contains("stamp-7.0.0.jar", "com.example.absent"),
                        line -> assertThat(line).contains("stamp-6.0.0.jar", "no licence"));
        assertThat(run("-n 1 --mca mca_base_component_show_load_errors 0 true")).isEqualTo(new Result(0, "", ""));
    }

    @Test
    void aPmixJarThatRanksCannotLoadIsRefusedByTheProbeAndByADvm() throws Exception {
        VendorJars.build(
                directory.resolve("more/relay.jar"), RelayPmix.class, "1", "Import-Package", "io.orrery.api,*");

        Result probed = run("-n 1 --mca mca_base_component_extra_path more --mca pmix relay orrery probe");
        assertThat(probed.err()).contains("'relay'", "it needs io.orrery.api, which ranks do not have");
        assertThat(probed.status()).isEqualTo(1);
        startDvm("");
        sh("orrery component install more/relay.jar").failedWith(1, "which ranks do not have");
    }

    @Test
    void aComponentThatIsLeftOutIsNeverLoaded() throws Exception {
        drop("6.0.0");
        assertThat(run("-n 1 --mca wireup ^stamp true")).isEqualTo(new Result(0, "", ""));
        run("-n 1 --mca wireup pmi,stamp true").failedWith(1, "'stamp'", "no licence");
    }

    @Test
    void selectionsShowEveryAnswer() throws Exception {
        drop("1.0.0");
        String select = "orrery info --select wireup ";
        assertThat(sh(select + "--json").json().get("selected"))
                .map(JsonNode::asText)
                .containsSubsequence("pmi", "stamp", "pmix");
        assertThat(sh(select + "--json --mca wireup_pmix_priority 99 --mca wireup_pmi_priority -1")
                        .json()
                        .get("selected"))
                .map(JsonNode::asText)
                .containsSubsequence("pmix", "stamp", "pmi");
        assertThat(sh(select + "--mca wireup_stamp_mood shy --mca wireup ^pmix").ok())
                .contains("priority 50, selected", "declined: it is shy", "left out by wireup=^pmix from command line");
        assertThat(sh(select + "--mca wireup_stamp_mood buggy").ok()).contains("a bug");
        sh(select + "--mca wireup_stamp_mood fatal").failedWith(1, "the stamp is broken");
        assertThat(sh(select + "--mca wireup_base_verbose component").err())
                .contains("wireup: stamp is open", "wireup: stamp is selected");
    }

    @Test
    void infoSaysWhereAValueCameFrom() throws Exception {
        drop("1.2.3");
        write(".orrery/mca-params.conf", "\nwireup_stamp_mood = a:b\n");
        String prefix = "mca:wireup:stamp:param:wireup_stamp_mood:";
        assertThat(sh("orrery info --param wireup stamp --parsable").ok().lines())
                .containsExactly(
                        "mca:wireup:stamp:version:\"mca:2.1.0\"",
                        "mca:wireup:stamp:version:\"api:1.1.0\"",
                        "mca:wireup:stamp:version:\"component:1.2.3\"",
                        prefix + "value:\"a:b\"",
                        prefix + "source:file (" + directory + "/.orrery/mca-params.conf:2)",
                        prefix + "status:read-only",
                        prefix + "level:1",
                        prefix + "help:How it answers a query",
                        prefix + "deprecated:no",
                        prefix + "type:string",
                        prefix + "disabled:false");
        assertThat(sh("OMPI_MCA_orte_tag_output=1 orrery info").ok())
                .contains("orte_tag_output = true", "environment (OMPI_MCA_orte_tag_output)")
                .doesNotContain("orte_xml_output");
        assertThat(sh("orrery info --all").ok()).doesNotContain("minor_version");
        assertThat(sh("orrery info --all --internal").ok()).contains("wireup_stamp_minor_version = 2");
        sh("orrery info --param wirup all").failedWith(1, "wirup", "wireup");
    }

    @Test
    void everyVariableIsKnownWithoutLoadingItsComponent() throws Exception {
        // A name that a manifest lacks would be taken for Open MPI's, and exported.
        var options = new StringBuilder();
        for (JsonNode variable : sh("orrery info --all --json").json().get("variables")) {
            if (!variable.get("component").asText().equals("base")) {
                options.append(" --mca ")
                        .append(variable.get("name").asText())
                        .append(" '")
                        .append(variable.get("value").asText())
                        .append("'");
            }
        }
        assertThat(options).contains("wireup_pmix_library");
        assertThat(run("-n 1 --mca wireup pmi" + options + " env").ok())
                .doesNotContainPattern("OMPI_MCA_(?!orte_cpu_)");
    }
}
