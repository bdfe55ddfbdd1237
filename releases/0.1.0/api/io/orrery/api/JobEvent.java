package io.orrery.api;

@org.osgi.annotation.versioning.ProviderType
public interface JobEvent {
    public record Accepted(int job, io.orrery.mca.Settings settings) implements JobEvent {}
    public record Placed(Plan plan) implements JobEvent {}
    public record DaemonsReported(int reported, int total) implements JobEvent {}
    public record Warning(String message) implements JobEvent {}
    public record RankStarted(int rank, String host, int pid) implements JobEvent {}
    public record RankRestarting(JobResult.RankEnding ending, int restarts) implements JobEvent {}
    public record RankEnded(JobResult.RankEnding ending) implements JobEvent {}
    public record Spawned(int job, int firstRank, int size) implements JobEvent {}
    public record Ended(JobResult result) implements JobEvent {}
}
