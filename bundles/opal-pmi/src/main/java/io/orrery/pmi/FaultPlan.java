package io.orrery.pmi;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.Ranges;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** What a tester's wrapper does to the operations of the component inside it. Safe from any thread. */
public final class FaultPlan {
    public enum Action {
        RECORD,
        DELAY,
        FAIL,
        DROP
    }

    /** The variables of one framework's wrapper. */
    public static final class Variables {
        private final Variable<String> action;
        private final Variable<String> operation;
        private final Variable<Integer> nth;
        private final Variable<String> ranks;
        private final Variable<Integer> delay;
        private final Variable<String> log;
        private final List<String> operations;
        private final String framework;

        public Variables(String framework, String... operations) {
            String prefix = framework + "_fault_";
            this.framework = framework;
            this.operations = List.of(operations);
            action =
                    Variable.string(prefix + "action", "record, delay, fail or drop. Without it, the wrapper declines");
            operation =
                    Variable.string(prefix + "operation", "Count only this one of " + String.join(", ", operations));
            nth = Variable.of(
                    prefix + "nth",
                    ValueType.intBetween(1, Integer.MAX_VALUE),
                    1,
                    "Which of each rank's operations gets the action");
            ranks = Variable.string(prefix + "ranks", "The ranks that get it, as in 0,2-3. Default: all");
            delay = Variable.of(
                    prefix + "delay", ValueType.intBetween(0, Integer.MAX_VALUE), 1000, "The delay, in milliseconds");
            log = Variable.string(
                    prefix + "log", "Append a line for each operation to this file: rank, operation, and any action");
        }

        public List<Variable<?>> all() {
            return List.of(action, operation, nth, ranks, delay, log);
        }

        public Offer offer(Settings settings, int priority) {
            return settings.get(action).isEmpty()
                    ? new Offer.Decline(action + " is not set")
                    : new Offer.Accept(priority);
        }
    }

    private final Variables variables;
    private final Action action;
    private final String operation;
    private final int nth;
    private final BitSet ranks;
    private final Duration delay;
    private final Optional<Path> log;
    private final Map<Integer, Integer> counts = new HashMap<>();

    /** @throws ProblemException if a variable is invalid */
    public FaultPlan(Variables variables, Settings settings, int jobSize) {
        this.variables = variables;
        action = Action.valueOf(oneOf(variables.action, settings, List.of("record", "delay", "fail", "drop"))
                .toUpperCase(Locale.ROOT));
        operation = oneOf(variables.operation, settings, variables.operations);
        nth = settings.get(variables.nth);
        delay = Duration.ofMillis(settings.get(variables.delay));
        log = Optional.of(settings.get(variables.log))
                .filter(name -> !name.isEmpty())
                .map(name -> RawText.resolve(settings.directory(), name));
        try {
            ranks = settings.get(variables.ranks).isEmpty()
                    ? new BitSet()
                    : Ranges.parse(settings.get(variables.ranks), jobSize - 1);
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    "invalid value for " + variables.ranks, String.valueOf(e.getMessage()), "name ranks of the job");
        }
        if (action == Action.RECORD && log.isEmpty()) {
            throw new ProblemException("there is nowhere to record", "", "set " + variables.log);
        }
    }

    private static String oneOf(Variable<String> variable, Settings settings, List<String> words) {
        String word = settings.get(variable).toLowerCase(Locale.ROOT);
        if (!word.isEmpty() && !words.contains(word)) {
            throw new ProblemException(
                    "invalid value for " + variable,
                    "'" + word + "' is unknown",
                    "give one of " + String.join(", ", words));
        }
        return word;
    }

    public Duration delay() {
        return delay;
    }

    /** Records an operation, and returns what to do with it. */
    public synchronized Action next(int rank, String name) {
        boolean counted = (operation.isEmpty() || operation.equals(name)) && (ranks.isEmpty() || ranks.get(rank));
        Action verdict = counted && counts.merge(rank, 1, Integer::sum) == nth ? action : Action.RECORD;
        try {
            if (log.isPresent()) {
                Files.writeString(
                        log.get(),
                        rank + " " + name
                                + (verdict == Action.RECORD
                                        ? ""
                                        : " " + verdict.name().toLowerCase(Locale.ROOT)) + "\n",
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND);
            }
        } catch (IOException e) {
            throw new ProblemException(
                    "cannot record in " + log.get(), Reasons.of(e), "name a file that you can write to");
        }
        return verdict;
    }

    /**
     * Returns a warning if the action was meant for some of these ranks, and none has got it.
     *
     * @param wrapped the name of the component inside
     */
    public synchronized Optional<String> unfired(int[] present, String wrapped) {
        var meant = new BitSet();
        int most = 0;
        for (int rank : present) {
            meant.set(rank, ranks.isEmpty() || ranks.get(rank));
            most = Math.max(most, counts.getOrDefault(rank, 0));
        }
        if (meant.isEmpty() || most >= nth) {
            return Optional.empty();
        }
        return Optional.of("the " + variables.framework + " fault never fired on rank " + Ranges.format(meant)
                + ": it waits for " + (operation.isEmpty() ? "operation" : operation) + " number " + nth + " through "
                + wrapped + ", and saw " + most);
    }

    public static Problem failure(int rank, String name) {
        return new Problem(
                "the " + name + " of rank " + rank + " has failed", "the fault component was told to fail it", "");
    }
}
