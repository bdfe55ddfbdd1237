package io.orrery.testing;

import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import io.orrery.pmix.Pmix;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** The launcher of a job whose ranks are all in this process, two to a node. Its fences are over the whole job. */
public final class MemoryLauncher {
    private final int size;
    private final List<List<byte[]>> commits = new ArrayList<>();
    private final List<CompletableFuture<Void>> fences = new ArrayList<>();
    private final List<String> calls = new CopyOnWriteArrayList<>();

    public MemoryLauncher(int size) {
        this.size = size;
        for (int rank = 0; rank < size; rank++) {
            commits.add(new ArrayList<>());
        }
    }

    /** Returns the calls that have reached it, as in {@code 0 fence}. */
    public List<String> calls() {
        return List.copyOf(calls);
    }

    /** Returns the component by which one rank reaches it. */
    public Pmix component(int rank, Connection.Ability... abilities) {
        return new Pmix() {
            @Override
            public Offer query(Settings settings) {
                return new Offer.Accept(1);
            }

            @Override
            public Connection connect(Settings settings) {
                return new RankConnection(rank, Set.of(abilities));
            }
        };
    }

    private synchronized CompletableFuture<Void> enter(int rank, byte[] commit) {
        int index = commits.get(rank).size();
        commits.get(rank).add(commit);
        if (index == fences.size()) {
            fences.add(new CompletableFuture<>());
        }
        if (commits.stream().allMatch(ofRank -> ofRank.size() > index)) {
            fences.get(index).complete(null);
        }
        return fences.get(index);
    }

    private synchronized List<byte[]> commitsOf(int peer, int first, int asker) {
        return List.copyOf(commits.get(peer).subList(first, commits.get(asker).size()));
    }

    private final class RankConnection implements Connection {
        private final int rank;
        private final Set<Ability> abilities;

        RankConnection(int rank, Set<Ability> abilities) {
            this.rank = rank;
            this.abilities = abilities;
        }

        @Override
        public Identity identity() {
            List<Integer> local = IntStream.range(0, size)
                    .filter(peer -> peer / 2 == rank / 2)
                    .boxed()
                    .toList();
            return new Identity("memory", rank, size, 0, size, local, Map.of());
        }

        @Override
        public Set<Ability> abilities() {
            return abilities;
        }

        @Override
        public CompletableFuture<Void> fence(byte[] commit, BitSet ranks, boolean collect) {
            calls.add(rank + " fence");
            return enter(rank, commit);
        }

        @Override
        public List<byte[]> fetch(int peer, int first) {
            calls.add(rank + " fetch");
            return commitsOf(peer, first, rank);
        }

        @Override
        public void abort(int status, String message) {
            calls.add(rank + " abort");
        }

        @Override
        public void close() {
            calls.add(rank + " close");
        }
    }
}
