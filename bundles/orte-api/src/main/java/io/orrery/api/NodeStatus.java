package io.orrery.api;

import java.util.Optional;

/**
 * A node of a virtual machine, at one moment.
 *
 * @param usedSlots what running jobs hold; with oversubscription, more than {@code slots}
 * @param unavailable why it gets no job, as when its daemon is lost; then it has no slots
 */
public record NodeStatus(String name, int slots, int usedSlots, Optional<String> unavailable) {}
