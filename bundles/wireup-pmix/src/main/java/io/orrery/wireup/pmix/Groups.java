package io.orrery.wireup.pmix;

import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.io.ByteArrayOutputStream;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What the nodes bring to the construction or destruction of a PMIx group, and what each makes of it all. */
final class Groups {
    private static final int CONSTRUCT = 0;
    private static final String CONTEXT_ID = "pmix.grp.ctxid";

    /** What libpmix 4 and 5 have packed of their clients' data. They want all nodes' joined end to end. */
    private static final String PACKED_DATA = "pmix.grp.endpt";

    private static final String MEMBERS_DATA = "pmix.grp.info";

    private Groups() {}

    /** Returns what tells this from other gatherings of the same ranks, which may be open at the same time. */
    static String tag(Control request) {
        return "group " + request.value() + " " + directives(request).get(0).text();
    }

    static byte[] contribution(Control request) {
        List<Info> directives = directives(request);
        var entries = new ArrayList<Info>();
        if (request.value() == CONSTRUCT) {
            directives.stream()
                    .filter(entry -> entry.key().equals(PACKED_DATA) || isMembersData(entry))
                    .filter(Info::isWhole)
                    .forEach(entries::add);
            // libpmix 6 files the members' data under the id, and never answers them if there is none.
            if (Info.isSet(directives, "pmix.grp.actxid") || Info.isSet(directives, MEMBERS_DATA)) {
                // Of 63 random bits, so that it differs from those of other virtual machines too. The first node's is
                // taken.
                entries.add(Info.size(CONTEXT_ID, new SecureRandom().nextLong(1, Long.MAX_VALUE)));
            }
        }
        return Info.encode(entries);
    }

    /** libpmix 6 wants back what each client has given. That of an older client does not say whose it is, and is refused. */
    private static boolean isMembersData(Info entry) {
        return entry.key().equals(MEMBERS_DATA)
                && Info.find(entry.entries(), "pmix.procid").isPresent();
    }

    /** Returns how long the members will wait for other nodes. */
    static Optional<Duration> patience(Control request) {
        return Info.find(directives(request), "pmix.timeout")
                .filter(timeout -> timeout.number() > 0)
                .map(timeout -> Duration.ofSeconds(timeout.number()));
    }

    static Control answer(Control request, List<byte[]> contributions) {
        var results = new ArrayList<Info>();
        if (request.value() == CONSTRUCT) {
            List<Info> all = contributions.stream()
                    .flatMap(part -> Info.decode(part).stream())
                    .toList();
            Info.find(all, CONTEXT_ID).ifPresent(results::add);
            results.add(Info.procs("pmix.grp.mbrs", request.info()));
            var packed = new ByteArrayOutputStream();
            for (Info entry : all) {
                if (entry.key().equals(PACKED_DATA)) {
                    packed.writeBytes(entry.bytes());
                } else if (isMembersData(entry)) {
                    results.add(entry);
                }
            }
            if (packed.size() > 0) {
                results.add(Info.bytes(PACKED_DATA, packed.toByteArray()));
            }
        }
        return request.answer(Status.SUCCESS, Info.encode(results));
    }

    private static List<Info> directives(Control request) {
        return Info.decode(request.parts().get(1));
    }
}
