package io.orrery.pmi;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import io.orrery.base.ProblemException;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Reasons;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A launcher's client library, whose functions return 0 for success. */
public final class CLibrary {
    /** Lazy and global: Slurm's and PMIx's plug-ins look their symbols up there. */
    private static final int OPEN_FLAGS = 0x101;

    private final List<NativeLibrary> libraries = new ArrayList<>();

    /**
     * Loads libraries that together have the functions, separated by commas.
     *
     * @throws UnsatisfiedLinkError if one cannot be loaded, or all lack the symbol
     */
    public CLibrary(String names, String symbol) {
        for (String name : names.split(",")) {
            libraries.add(NativeLibrary.getInstance(name, Map.of(Library.OPTION_OPEN_FLAGS, OPEN_FLAGS)));
        }
        function(symbol);
    }

    /** Accepts if the libraries that a variable names load and have the symbol; otherwise says why not. */
    public static Offer offer(Settings settings, Variable<String> names, String symbol, int priority) {
        try {
            var unused = new CLibrary(settings.get(names), symbol);
            return new Offer.Accept(priority);
        } catch (UnsatisfiedLinkError e) {
            return new Offer.Decline("cannot use " + settings.get(names) + " (" + Reasons.ofLinking(e)
                    + "); install it, or set " + names);
        }
    }

    public com.sun.jna.Function function(String name) {
        for (NativeLibrary library : libraries.subList(0, libraries.size() - 1)) {
            try {
                return library.getFunction(name);
            } catch (UnsatisfiedLinkError e) {
                // A later one may have it.
            }
        }
        return libraries.get(libraries.size() - 1).getFunction(name);
    }

    public int status(String function, @Nullable Object... arguments) {
        return function(function).invokeInt(arguments);
    }

    /** @throws ProblemException if it fails */
    public void call(String function, @Nullable Object... arguments) {
        int status = status(function, arguments);
        if (status != 0) {
            throw failure(function, status);
        }
    }

    /** Calls a function whose only argument is where it puts an int. */
    public int readInt(String function) {
        int[] value = new int[1];
        call(function, (Object) value);
        return value[0];
    }

    public static ProblemException failure(String function, int status) {
        return new ProblemException(
                "the launcher's library failed",
                function + " returned " + status,
                "see what the launcher printed; orrery info --select pmix shows the alternatives");
    }
}
