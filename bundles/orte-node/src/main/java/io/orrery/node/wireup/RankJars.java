package io.orrery.node.wireup;

import io.orrery.api.JobComponent;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.node.session.JobSession;
import io.orrery.pmix.Pmix;
import io.orrery.support.Installer;
import io.orrery.support.Reasons;
import io.orrery.support.VariableNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The jars that were installed into the virtual machine for Java ranks, as they were when one job came. */
final class RankJars {
    private static final String PATH = "ORRERY_MCA_" + VariableNames.MCA_BASE_COMPONENT_EXTRA_PATH;

    private final List<Installer.RankJar> jars;
    private volatile @Nullable Path directory;

    RankJars(List<Installer.RankJar> jars) {
        this.jars = jars;
    }

    List<JobComponent> components() {
        var components = new ArrayList<JobComponent>();
        for (Installer.RankJar jar : jars) {
            for (String name : jar.components()) {
                components.add(JobComponent.of(Pmix.FRAMEWORK.name(), name, jar.version()));
            }
        }
        return components;
    }

    /** The job gets copies of its own, so that a later swap does not reach it. This may block. */
    void writeTo(JobSession session) {
        if (jars.isEmpty()) {
            return;
        }
        Path own = session.directory().resolve("components");
        try {
            Files.createDirectory(own);
            for (int index = 0; index < jars.size(); index++) {
                Files.write(
                        own.resolve("installed-" + index + ".jar"),
                        jars.get(index).content().array());
            }
        } catch (IOException e) {
            throw new ProblemException(
                    Headline.CANNOT_WRITE.with("the ranks' pmix components to " + RawText.of(own)),
                    Reasons.of(e),
                    "free some space there, and leave orte_create_session_dirs true");
        }
        directory = own;
    }

    void addTo(Map<String, String> environment) {
        Path own = directory;
        if (own != null) {
            environment.merge(PATH, RawText.of(own), (given, added) -> given + ":" + added);
        }
    }
}
