package io.orrery.placement.hosts;

/**
 * A node of a virtual machine, before its hardware is known.
 *
 * @param user the login name; empty for our own
 * @param slots 0 if its hardware decides
 * @param maxSlots 0 for no limit
 * @param local whether it is the machine that the head runs on
 */
public record Host(String name, String user, int slots, int maxSlots, boolean local) {}
