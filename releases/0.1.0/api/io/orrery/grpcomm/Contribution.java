package io.orrery.grpcomm;

public record Contribution(int daemon, java.nio.ByteBuffer bytes) {}
