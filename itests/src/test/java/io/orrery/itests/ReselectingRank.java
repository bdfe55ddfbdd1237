package io.orrery.itests;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.base.ProblemException;
import io.orrery.launcher.Standalone;
import io.orrery.pmix.Scope;
import io.orrery.rank.Rank;
import java.util.ArrayList;
import java.util.Map;

/** Goes through the components in its arguments, and prints those in which all earlier data could be read. */
public final class ReselectingRank {
    public static void main(String[] components) {
        try (Rank me = Standalone.join()) {
            var used = new ArrayList<String>();
            for (String component : components) {
                me.reselect(Map.of("pmix", component));
                me.put(Scope.GLOBAL, "step " + used.size(), (component + me.rank()).getBytes(UTF_8));
                me.put(Scope.GLOBAL, "latest", new byte[used.size()]);
                me.fence();
                for (int peer = 0; peer < me.size(); peer++) {
                    // No peer's first value is read before the first move, so it cannot come from a cache.
                    for (int step = 0; step < used.size(); step++) {
                        require(new String(me.get(peer, "step " + step).orElseThrow(), UTF_8)
                                .equals(components[step] + peer));
                        require(me.get(peer, "latest").orElseThrow().length == used.size());
                    }
                }
                used.add(me.component());
            }
            try {
                me.reselect(Map.of("pmix", me.rank() == 0 ? "absent" : me.component()));
                require(false);
            } catch (ProblemException expected) {
                me.fence();
            }
            System.out.println(String.join(" ", used));
        }
    }

    private static void require(boolean holds) {
        if (!holds) {
            Runtime.getRuntime().halt(3);
        }
    }
}
