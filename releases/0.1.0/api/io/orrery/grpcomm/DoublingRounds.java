package io.orrery.grpcomm;

public final class DoublingRounds implements Grpcomm.Allgather {
    public DoublingRounds(Group group, Contribution own, java.util.function.IntUnaryOperator peerAtDistance) { throw null; }
    public void onMessage(int messageRound, java.util.List<Contribution> contributions) { throw null; }
}
