package io.orrery.api;

public record NodeStatus(String name, int slots, int usedSlots, java.util.Optional<String> unavailable) {}
