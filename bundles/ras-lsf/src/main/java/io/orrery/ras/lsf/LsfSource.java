package io.orrery.ras.lsf;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.ras.Allocation;
import io.orrery.ras.AllocationSource;
import io.orrery.support.TextFile;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** The nodes of an LSF job. */
@Component
@McaComponent(
        framework = "ras",
        component = "lsf",
        priority = LsfSource.PRIORITY,
        whenSet = {LsfSource.COUNTS, LsfSource.HOST_FILE, LsfSource.HOSTS})
public final class LsfSource implements AllocationSource {
    static final int PRIORITY = 30;

    /** Each host, followed by its slots. */
    static final String COUNTS = "LSB_MCPU_HOSTS";

    /** A line for each slot. */
    static final String HOST_FILE = "LSB_DJOB_HOSTFILE";

    /** A word for each slot. LSF leaves it unset for a large job, so it comes last. */
    static final String HOSTS = "LSB_HOSTS";

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public Allocation allocation(Settings settings) {
        Map<String, String> environment = settings.environment();
        boolean counted = !environment.getOrDefault(COUNTS, "").isEmpty();
        if (!counted && !environment.getOrDefault(HOST_FILE, "").isEmpty()) {
            return Allocation.read(
                    settings, HOST_FILE, words -> words.size() > 1 ? Allocation.parseCount(words.get(1)) : 1);
        }
        String variable = counted ? COUNTS : HOSTS;
        var slots = new LinkedHashMap<String, Integer>();
        try {
            for (Iterator<String> words = TextFile.words(environment.getOrDefault(variable, ""))
                            .iterator();
                    words.hasNext(); ) {
                String host = words.next();
                if (counted && !words.hasNext()) {
                    throw new IllegalArgumentException("'" + host + "' has no number of slots");
                }
                slots.merge(host, counted ? Allocation.parseCount(words.next()) : 1, Integer::sum);
            }
            return new Allocation(slots, 1);
        } catch (IllegalArgumentException e) {
            throw Allocation.malformed(variable, e);
        }
    }
}
