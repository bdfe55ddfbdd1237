package io.orrery.itests;

import io.orrery.launcher.Standalone;
import io.orrery.pmix.Scope;
import io.orrery.rank.Rank;
import java.util.Arrays;

/** A Java rank that puts so many megabytes, fences, and checks what each peer has put. */
public final class BigFenceRank {
    private BigFenceRank() {}

    public static void main(String[] arguments) {
        int megabytes = Integer.parseInt(arguments[0]);
        try (Rank rank = Standalone.join()) {
            for (int key = 0; key < megabytes; key++) {
                rank.put(Scope.GLOBAL, "k" + key, value(rank.rank(), key));
            }
            rank.fence();
            for (int peer = 0; peer < rank.size(); peer++) {
                for (int key = 0; key < megabytes; key++) {
                    if (!Arrays.equals(rank.get(peer, "k" + key).orElseThrow(), value(peer, key))) {
                        throw new IllegalStateException("a wrong value from rank " + peer);
                    }
                }
            }
            System.out.println("met");
        }
    }

    private static byte[] value(int rank, int key) {
        byte[] value = new byte[1_000_000];
        Arrays.fill(value, (byte) (64 * rank + key));
        return value;
    }
}
