package io.orrery.topo;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A GPU or a network card. Immutable: each {@code with} method returns a copy. */
public final class Device {
    /** Later releases may add kinds. */
    public enum Kind {
        GPU,
        NETWORK_CARD
    }

    /** Whose run-time counts a GPU. Later releases may add makers. */
    public enum Maker {
        NVIDIA,
        AMD,
        INTEL,
        OTHER
    }

    private final Kind kind;
    private final String name;
    private final CpuSet near;
    private final Maker maker;
    private final int tiles;
    private final Map<String, String> identifiers;

    private Device(Kind kind, String name, CpuSet near, Maker maker, int tiles, Map<String, String> identifiers) {
        this.kind = requireNonNull(kind, "kind");
        this.name = requireNonNull(name, "name");
        this.near = requireNonNull(near, "near");
        this.maker = requireNonNull(maker, "maker");
        this.tiles = tiles;
        this.identifiers = Map.copyOf(identifiers);
    }

    /** See {@link #name} and {@link #near}. */
    public static Device of(Kind kind, String name, CpuSet near) {
        return new Device(kind, name, near, Maker.OTHER, 1, Map.of());
    }

    public Device withName(String newName) {
        return new Device(kind, newName, near, maker, tiles, identifiers);
    }

    public Device withMaker(Maker newMaker) {
        return new Device(kind, name, near, newMaker, tiles, identifiers);
    }

    public Device withTiles(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("a device cannot have " + count + " tiles");
        }
        return new Device(kind, name, near, maker, count, identifiers);
    }

    /** Replaces what {@link #identifiers} returns. */
    public Device withIdentifiers(Map<String, String> all) {
        return new Device(kind, name, near, maker, tiles, all);
    }

    public Kind kind() {
        return kind;
    }

    /** Returns a GPU's item in its visible-devices variable, such as {@code 2}; or a card's name, such as {@code hsn0}. */
    public String name() {
        return name;
    }

    /** Returns the CPUs that it is attached to; none if that is not known. */
    public CpuSet near() {
        return near;
    }

    public Maker maker() {
        return maker;
    }

    /** Returns how many parts of a GPU can be given out apart. */
    public int tiles() {
        return tiles;
    }

    /** Returns what else it is known by, under the keys {@code pci}, {@code uuid} and {@code variable}, as far as that is known. */
    public Map<String, String> identifiers() {
        return identifiers;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Device device
                && kind == device.kind
                && name.equals(device.name)
                && near.equals(device.near)
                && maker == device.maker
                && tiles == device.tiles
                && identifiers.equals(device.identifiers);
    }

    @Override
    public int hashCode() {
        return 31 * name.hashCode() + near.hashCode();
    }

    @Override
    public String toString() {
        return (kind == Kind.GPU ? "GPU " : "") + name;
    }
}
