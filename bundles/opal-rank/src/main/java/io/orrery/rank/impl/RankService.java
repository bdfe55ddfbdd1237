package io.orrery.rank.impl;

import io.orrery.mca.Declarations;
import io.orrery.mca.Framework;
import io.orrery.mca.Selector;
import io.orrery.mca.Variable;
import io.orrery.pmix.Pmix;
import io.orrery.rank.Rank;
import io.orrery.rank.Ranks;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Selects the pmix component, and counts who has joined through it. */
@Component(service = {Ranks.class, Declarations.class})
public final class RankService implements Ranks, Declarations {
    private final Selector selector;
    private @Nullable Membership membership;
    private int joined;

    @Activate
    public RankService(@Reference Selector selector) {
        this.selector = selector;
    }

    @Override
    public synchronized Rank join(
            Map<String, String> parameters, Map<String, String> environment, Consumer<String> warnings) {
        if (membership == null) {
            membership = new Membership(selector, parameters, environment, warnings);
        }
        joined++;
        return new Handle(membership, this::leave);
    }

    private synchronized void leave() {
        Membership last = membership;
        if (--joined == 0 && last != null) {
            membership = null;
            last.session().close();
        }
    }

    @Override
    public List<Framework<?>> frameworks() {
        return List.of(Pmix.FRAMEWORK);
    }

    @Override
    public List<Variable<?>> variables() {
        return List.of(Fences.COLLECT_DATA);
    }
}
