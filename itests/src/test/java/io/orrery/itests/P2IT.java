package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.itests.guest.OneJob;
import io.orrery.itests.stamp.StampWireup;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The p2 repository, installed by Eclipse's director into a bare Equinox. */
class P2IT extends ShellTest {
    @Test
    void theFeatureStartsAndRunsAJobWithTheSitesComponent() throws Exception {
        VendorJars.build(directory.resolve("source/plugins/guest.jar"), OneJob.class, "1");
        VendorJars.build(directory.resolve("home/site/stamp.jar"), StampWireup.class, "1");
        environment.putAll(Map.of("JAVA_HOME", System.getProperty("java.home"), "P2", Manual.ROOT + "/features/p2"));

        assertThat(sh("""
                set -e
                ln -s $DISTRIBUTION/bin home/bin
                cp $P2/target/tools/org.eclipse.{osgi,equinox.simpleconfigurator}.jar source/plugins
                to="-metadataRepository file:$PWD/host -artifactRepository file:$PWD/host -append -publishArtifacts"
                $P2/run publisher.FeaturesAndBundlesPublisher $to -source $PWD/source
                $P2/run publisher.ProductPublisher $to -productFile $RESOURCES/host.product -flavor tooling -configs ANY \\
                    -contextMetadata file:$P2/target/repository
                $P2/run director -repository file:$PWD/host,file:$P2/target/repository -installIU host,io.orrery.feature.group \\
                    -destination $PWD/equinox -profile host
                timeout 120 $JAVA_HOME/bin/java -XX:TieredStopAtLevel=1 -Declipse.ignoreApp=true -Dorrery.home=$PWD/home \\
                    -Dosgi.install.area=file:$PWD/equinox -jar equinox/plugins/org.eclipse.osgi_*.jar -configuration $PWD/equinox/configuration -consoleLog
                """).ok()).contains("rank 0 has stamp 1.0.0");
    }
}
