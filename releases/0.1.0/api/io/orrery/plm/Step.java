package io.orrery.plm;

public record Step(java.util.List<String> command, java.util.Map<String,String> environment, java.util.List<DaemonLauncher.Target> targets, String indexVariable, java.util.Optional<java.nio.file.Path> ticketDirectory, java.util.function.Predicate<String> reportsExit) {}
