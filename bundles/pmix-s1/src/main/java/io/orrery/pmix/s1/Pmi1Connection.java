package io.orrery.pmix.s1;

import com.sun.jna.Native;
import io.orrery.pmi.CLibrary;
import io.orrery.pmi.KvsConnection;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Slurm's libpmi. It has no name service and no process mapping. */
final class Pmi1Connection extends KvsConnection {
    private final CLibrary pmi;
    private final int valueLimit;
    private final String space;
    private final Identity identity;

    Pmi1Connection(CLibrary pmi) {
        this.pmi = pmi;
        if (pmi.readInt("PMI_Initialized") == 0) {
            pmi.readInt("PMI_Init");
        }
        valueLimit = pmi.readInt("PMI_KVS_Get_value_length_max");
        byte[] name = new byte[pmi.readInt("PMI_KVS_Get_name_length_max")];
        pmi.call("PMI_KVS_Get_my_name", name, name.length);
        space = Native.toString(name);
        int[] clique = new int[pmi.readInt("PMI_Get_clique_size")];
        pmi.call("PMI_Get_clique_ranks", clique, clique.length);
        // The appnum is left 0, since Slurm returns the job's id for it.
        identity = new Identity(
                space,
                pmi.readInt("PMI_Get_rank"),
                pmi.readInt("PMI_Get_size"),
                0,
                pmi.readInt("PMI_Get_universe_size"),
                IntStream.of(clique).boxed().toList(),
                Map.of());
    }

    @Override
    public Identity identity() {
        return identity;
    }

    @Override
    public Set<Connection.Ability> abilities() {
        return Set.of(Connection.Ability.DATA);
    }

    @Override
    protected int valueLimit() {
        return valueLimit;
    }

    @Override
    protected void put(String key, String value) {
        pmi.call("PMI_KVS_Put", space, key, value);
    }

    @Override
    protected void barrier() {
        pmi.call("PMI_KVS_Commit", space);
        pmi.call("PMI_Barrier");
    }

    @Override
    protected String get(String key) {
        byte[] value = new byte[valueLimit];
        pmi.call("PMI_KVS_Get", space, key, value, value.length);
        return Native.toString(value);
    }

    @Override
    public void abort(int status, String message) {
        pmi.status("PMI_Abort", status, message);
    }

    @Override
    public void close() {
        pmi.call("PMI_Finalize");
    }
}
