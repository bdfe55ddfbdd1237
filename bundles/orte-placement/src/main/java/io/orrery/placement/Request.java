package io.orrery.placement;

import io.orrery.placement.cluster.Placement;
import io.orrery.placement.hosts.HostEntry;
import io.orrery.placement.hosts.HostWish;
import io.orrery.placement.hosts.RankFile;
import io.orrery.placement.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A job, as far as its placement goes. */
public record Request(List<Part> programs, Policy policy, Optional<RankFile> rankFile) {
    /**
     * @param ranks 0 to fill the slots
     * @param preferred hosts to fill first, if they are there
     */
    public record Part(int ranks, HostWish hosts, List<HostEntry> preferred) {
        public Part(int ranks, HostWish hosts) {
            this(ranks, hosts, List.of());
        }
    }

    /** Returns the request with the sizes of a placement, so that they no longer depend on what is free. */
    public Request withSizesOf(Placement placement) {
        var sized = new ArrayList<Part>();
        for (Part program : programs) {
            sized.add(new Part(placement.programSizes().get(sized.size()), program.hosts(), program.preferred()));
        }
        return new Request(sized, policy, rankFile);
    }
}
