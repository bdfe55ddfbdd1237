package io.orrery.dvm.commands;

import io.orrery.base.ProblemException;
import io.orrery.cli.options.CommandList;
import io.orrery.cli.options.EarlyAnswer;
import io.orrery.cli.options.OptionTable;
import io.orrery.command.Invocation;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The one list of the resident DVM's commands. Help, completion, both clients and the server all follow it; the C
 * client through a header that {@code docs/generate} writes.
 */
public enum DvmCommand {
    START(StartOptions.TABLE, Kind.LOCAL, DvmCommand::notServed),
    STATUS(StatusCommand.OPTIONS, Kind.BRIEF, StatusCommand::execute),
    ADD(NodeCommands.ADD, Kind.LASTING, NodeCommands::add),
    DRAIN(NodeCommands.DRAIN, Kind.LASTING, NodeCommands::drain),
    STOP(StopCommand.OPTIONS, Kind.BRIEF, StopCommand::execute),
    SUBMIT(SubmitCommand.OPTIONS, Kind.LASTING, SubmitCommand::execute),
    PS(PsCommand.OPTIONS, Kind.BRIEF, request -> new PsCommand(request).execute()),
    WAIT(WaitCommand.OPTIONS, Kind.LASTING, request -> new WaitCommand(request).execute()),
    KILL(JobCommands.KILL, Kind.BRIEF, JobCommands::kill),
    HOLD(JobCommands.HOLD, Kind.BRIEF, JobCommands::hold),
    RELEASE(JobCommands.RELEASE, Kind.BRIEF, JobCommands::release),
    LOGS(LogsCommand.OPTIONS, Kind.LASTING, request -> new LogsCommand(request).execute()),
    EVENTS(EventsCommand.OPTIONS, Kind.LASTING, EventsCommand::execute),
    REPORT(ReportCommand.OPTIONS, Kind.LASTING, ReportCommand::execute),
    COMPONENT_LIST(ComponentCommands.LIST, Kind.BRIEF, ComponentCommands::list),
    COMPONENT_INSTALL(ComponentCommands.INSTALL, Kind.LASTING, ComponentCommands::install),
    COMPONENT_REMOVE(ComponentCommands.REMOVE, Kind.BRIEF, ComponentCommands::remove);

    /** Where a command runs, and for how long. */
    public enum Kind {
        /** In the process where it is typed. */
        LOCAL,
        /** In the DVM, even when that is full. */
        BRIEF,
        /** In the DVM, for as long as a job or a user's file takes. It waits its turn when the DVM is full. */
        LASTING
    }

    @SuppressWarnings("ImmutableEnumChecker") // A table never changes once it is built.
    private final OptionTable<?> options;

    @SuppressWarnings("ImmutableEnumChecker") // The handlers have no state.
    private final Function<Request, CompletableFuture<Integer>> handler;

    private final Kind kind;

    DvmCommand(OptionTable<?> options, Kind kind, Function<Request, CompletableFuture<Integer>> handler) {
        this.options = options;
        this.kind = kind;
        this.handler = handler;
    }

    public static CommandList list() {
        return new CommandList(Stream.of(values())
                .<OptionTable<?>>map(command -> command.options)
                .toList());
    }

    /** Returns the command with which these words start. */
    public static Optional<DvmCommand> find(List<String> words) {
        for (DvmCommand command : values()) {
            List<String> name = command.words();
            if (words.size() >= name.size() && words.subList(0, name.size()).equals(name)) {
                return Optional.of(command);
            }
        }
        return Optional.empty();
    }

    /**
     * As {@link #find}, for words that a user typed.
     *
     * @throws EarlyAnswer for such as {@code dvm --help}
     * @throws ProblemException if they name no command
     */
    public static DvmCommand require(List<String> words) {
        return find(words).orElseThrow(() -> {
            if (words.isEmpty() || words.get(0).contains(" ") || !list().has(words.get(0))) {
                return list().unknown("", words);
            }
            return words.size() > 1 && CommandList.asksForHelp(words.get(1))
                    ? new EarlyAnswer(list().help(words.get(0)))
                    : list().unknown(words.get(0), words.subList(1, words.size()));
        });
    }

    /** Returns the words after {@code orrery}, such as {@code dvm stop}. */
    public String fullName() {
        return options.usage().name();
    }

    private List<String> words() {
        return List.of(fullName().split(" "));
    }

    public Kind kind() {
        return kind;
    }

    public String help() {
        return options.help();
    }

    /** Returns the invocation with these words, of which the first name this command, split into name and arguments. */
    public Invocation invocation(Invocation caller, List<String> words) {
        return caller.as(fullName(), words.subList(words().size(), words.size()));
    }

    /** Runs it in the DVM. This may block. */
    public CompletableFuture<Integer> execute(Request request) {
        return handler.apply(request);
    }

    private static CompletableFuture<Integer> notServed(Request request) {
        throw new ProblemException("a DVM cannot run " + request.invocation().command(), "", "give it to bin/orrery");
    }
}
