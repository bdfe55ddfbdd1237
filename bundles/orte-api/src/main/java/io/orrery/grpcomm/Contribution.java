package io.orrery.grpcomm;

import java.nio.ByteBuffer;

/**
 * What one daemon gives to an allgather.
 *
 * @param bytes wraps a whole array, which nobody may change
 */
public record Contribution(int daemon, ByteBuffer bytes) {}
