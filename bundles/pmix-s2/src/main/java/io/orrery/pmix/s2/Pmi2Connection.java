package io.orrery.pmix.s2;

import com.sun.jna.Native;
import io.orrery.base.ProblemException;
import io.orrery.pmi.CLibrary;
import io.orrery.pmi.KvsConnection;
import io.orrery.pmi.Pmi2Calls;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import io.orrery.support.Ranges;
import java.util.Optional;
import java.util.Set;

/** Slurm's libpmi2. */
final class Pmi2Connection extends KvsConnection {
    private static final int ANY_SOURCE = -1;

    private final CLibrary library;
    private final Pmi2Calls pmi;
    private final Identity identity;

    Pmi2Connection(CLibrary library) {
        this.library = library;
        pmi = new Pmi2Calls(library);
        if (pmi.isInitialized()) {
            throw new ProblemException(
                    "cannot join through libpmi2",
                    "something else in this process has started it up, and it tells the rank only once",
                    "pass --mca pmix s1, or join before that");
        }
        int[] who = pmi.init();
        identity = pmi.identity(
                who[1],
                who[0],
                who[2],
                pmi.attribute("universeSize")
                        .filter(size -> Ranges.isNumber(size, 9))
                        .map(Integer::valueOf)
                        .orElse(0));
    }

    @Override
    public Identity identity() {
        return identity;
    }

    @Override
    public Set<Connection.Ability> abilities() {
        return Set.of(Connection.Ability.DATA, Connection.Ability.NAME_SERVICE);
    }

    @Override
    protected int valueLimit() {
        return Pmi2Calls.VALUE_BYTES;
    }

    @Override
    protected void put(String key, String value) {
        library.call("PMI2_KVS_Put", key, value);
    }

    @Override
    protected void barrier() {
        library.call("PMI2_KVS_Fence");
    }

    @Override
    protected String get(String key) {
        byte[] value = new byte[Pmi2Calls.VALUE_BYTES];
        int[] length = new int[1];
        library.call("PMI2_KVS_Get", identity.job(), ANY_SOURCE, key, value, value.length, length);
        if (length[0] < 0) {
            throw CLibrary.failure("PMI2_KVS_Get", length[0]);
        }
        return Native.toString(value);
    }

    @Override
    public void publish(String service, String port) {
        pmi.publish(service, port);
    }

    @Override
    public Optional<String> lookup(String service) {
        return pmi.lookup(service);
    }

    @Override
    public void unpublish(String service) {
        pmi.unpublish(service);
    }

    @Override
    public void abort(int status, String message) {
        pmi.abort(status, message);
    }

    @Override
    public void close() {
        pmi.close();
    }
}
