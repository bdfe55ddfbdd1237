package io.orrery.placement;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A job, as far as its placement goes. */
public record Request(List<Part> programs, Policy policy, Optional<RankFile> rankFile) {
    /** @param ranks 0 to fill the slots */
    public record Part(int ranks, HostWish hosts) {}

    /** Returns the request with the sizes of a placement, so that they no longer depend on what is free. */
    public Request withSizesOf(Placement placement) {
        var sized = new ArrayList<Part>();
        for (Part program : programs) {
            sized.add(new Part(placement.programSizes().get(sized.size()), program.hosts()));
        }
        return new Request(sized, policy, rankFile);
    }
}
