package io.orrery.cli.jobline;

import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.options.Parameters;
import io.orrery.command.Invocation;
import io.orrery.linux.process.Limits;
import io.orrery.support.Advice;
import io.orrery.support.Dialect;
import io.orrery.support.VariableNames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** What the options of a command that describes a job have said so far. */
public final class JobLine {

    /** The options of one program, between two colons. */
    static final class Part {
        final Parameters parameters = new Parameters();
        final Map<String, String> variables = new LinkedHashMap<>();
        final StringJoiner hostList = new StringJoiner(",");
        int ranks;
        String directory = "";
        String ranksOption = "";
        String hostFile = "";
        String searchPath = "";

        @Nullable
        Inheritance inheritance;

        final Set<String> withheld = new HashSet<>();

        boolean isEmpty() {
            return ranks == 0
                    && inheritance == null
                    && withheld.isEmpty()
                    && variables.isEmpty()
                    && parameters.values().isEmpty()
                    && (hostList + directory + hostFile + searchPath).isEmpty();
        }
    }

    /** A program as it was written, with the part that fills in what its own does not give. */
    private record Written(List<String> command, Part own, Part defaults) {}

    /** Variables that bind a process, or load code into it. */
    private static final Set<String> OF_THE_PROCESS =
            Set.of("orte_daemon_cores", "topo_hwloc_library", "mca_component_path", "orte_in_parallel_debugger");

    // The options that only plan, submit or dvm start has.
    public boolean json;
    public String picture = "";
    public boolean detach;
    public final CampaignOptions campaign = new CampaignOptions();
    public boolean foreground;
    public String log = "";
    public String uriReport = "";

    public final Invocation invocation;
    public final Dialect dialect;
    public final Parameters parameters = new Parameters();
    /** The options that apply to each program that does not give its own. */
    final Part everyPart = new Part();

    Part part = new Part();
    public OptionalInt inputRank = OptionalInt.of(0);
    public Duration timeout = Duration.ZERO;
    /** Whether the ranks' standard output is a terminal, where no variable says. */
    public boolean ranksGetTerminal;

    String appFile = "";
    boolean inAppFile;
    final MappingOptions mapping = new MappingOptions();
    /** Where to write the launcher's pid: a file, - or +. */
    public String pidReport = "";

    public boolean debug;

    /** The value of --dvm or its like. */
    String dvm = "";

    /** Whether this line is being read in the DVM that it names. */
    boolean isOnChosenDvm;

    /** Whether the job starts at once on that DVM, without waiting for free slots. */
    boolean startsBesideOthers;

    private final List<Written> written = new ArrayList<>();
    private final List<Program> programs = new ArrayList<>();

    public JobLine(Invocation invocation, Dialect dialect) {
        this.invocation = invocation;
        this.dialect = dialect;
        ranksGetTerminal = invocation.terminal();
    }

    /** Returns a job's line with these options as its defaults. Hosts and MCA variables are left out, since the DVM itself has those. */
    public JobLine asDefaultsFor(Invocation job) {
        return asDefaultsFor(job, dialect);
    }

    JobLine asDefaultsFor(Invocation job, Dialect ofJob) {
        var line = new JobLine(job, ofJob);
        line.everyPart.variables.putAll(everyPart.variables);
        line.everyPart.variables.putAll(part.variables);
        line.everyPart.ranks = part.ranks;
        line.everyPart.searchPath = part.searchPath;
        line.everyPart.directory =
                part.directory.isEmpty() ? "" : RawText.of(RawText.resolve(invocation.directory(), part.directory));
        line.inputRank = inputRank;
        line.timeout = timeout;
        return line;
    }

    /** Returns whether the options so far hand the job to another program, or change the process that runs it for good. */
    public boolean needsOwnProcess() {
        for (Parameters given : List.of(parameters, part.parameters, everyPart.parameters)) {
            for (String name : given.values().keySet()) {
                if (OF_THE_PROCESS.contains(name) || name.startsWith("mca_base_component_")) {
                    return true;
                }
            }
        }
        return debug || !dvm.isEmpty();
    }

    public List<Program> programs() {
        return programs;
    }

    void warn(String message) {
        if (!"true".equals(parameters.values().get(VariableNames.ORTE_EXECUTE_QUIET))) {
            invocation.warn(message);
        }
    }

    /** Open MPI 5's --prepend-env and --append-env, whose name may end in a separator, as in PATH[:]. */
    void extend(String spelling, String value, boolean atFront) {
        int bracket = spelling.endsWith("]") ? spelling.indexOf('[') : -1;
        String name = requireName(bracket < 0 ? spelling : spelling.substring(0, bracket), spelling);
        String separator = bracket < 0 ? ":" : spelling.substring(bracket + 1, spelling.length() - 1);
        String inherited =
                everyPart.variables.getOrDefault(name, invocation.environment().getOrDefault(name, ""));
        String old = part.variables.getOrDefault(name, inherited);
        part.variables.put(name, old.isEmpty() ? value : atFront ? value + separator + old : old + separator + value);
    }

    void export(String entry) {
        int equals = entry.indexOf('=');
        Map<String, String> environment = invocation.environment();
        if (equals >= 0) {
            part.variables.put(requireName(entry.substring(0, equals), entry), entry.substring(equals + 1));
        } else if (requireName(entry, entry).endsWith("*")) {
            String prefix = entry.substring(0, entry.length() - 1);
            environment.forEach((name, value) -> {
                if (name.startsWith(prefix)) {
                    part.variables.put(name, value);
                }
            });
        } else if (environment.containsKey(entry)) {
            part.variables.put(entry, environment.get(entry));
        } else {
            warn("-x " + entry + " exports nothing: it is not set");
        }
    }

    static String requireName(String name, String entry) {
        if (name.isEmpty() || name.startsWith("-") || name.contains("=")) {
            throw new IllegalArgumentException("'" + entry + "' does not start with a variable's name");
        }
        return name;
    }

    /** Ends the current part with its command. */
    void addProgram(List<String> command, Part defaults) {
        written.add(new Written(command, part, defaults));
        part = new Part();
    }

    boolean hasPrograms() {
        return !written.isEmpty();
    }

    /** Call it once, after the last option, since one for the whole job may stand in any part. */
    public void finish() {
        DvmOptions.requireObeyed(this);
        mapping.applyTo(this);
        var inheritances = new ArrayList<Inheritance>();
        for (Written program : written) {
            Part all = merge(program.defaults, program.own);
            programs.add(toProgram(program, all));
            inheritances.add(inheritanceOf(all));
        }
        if (written.isEmpty()) {
            part.parameters
                    .values()
                    .entrySet()
                    .removeIf(named -> parameters.overrules(named.getKey(), named.getValue()));
            inheritances.add(inheritanceOf(merge(new Part(), part)));
        }
        inherit(inheritances);
        for (String warning : new LinkedHashSet<>(parameters.warnings())) {
            warn(warning);
        }
    }

    private static Inheritance inheritanceOf(Part all) {
        return (all.inheritance == null ? Inheritance.ALL : all.inheritance).without(all.withheld);
    }

    /** A job has one list of inherited variables, so it gets the union of what its programs ask for. */
    private void inherit(List<Inheritance> wishes) {
        Inheritance widest = wishes.get(0);
        boolean differ = false;
        for (Inheritance wish : wishes) {
            differ |= !wish.toValue().equals(wishes.get(0).toValue());
            widest = widest.or(wish);
        }
        if (differ) {
            warn("each program inherits the variables that any of them does: there is one list for the whole job");
        }
        if (!widest.toValue().equals("*")) {
            parameters.imply(VariableNames.ODLS_BASE_INHERITED_ENVARS, widest.toValue());
        }
    }

    private Part merge(Part defaults, Part own) {
        var all = new Part();
        for (Part source : List.of(everyPart, defaults, own)) {
            all.inheritance = source.inheritance != null ? source.inheritance : all.inheritance;
            all.withheld.addAll(source.withheld);
            all.ranks = source.ranks != 0 ? source.ranks : all.ranks;
            all.directory = either(source.directory, all.directory);
            all.hostFile = either(source.hostFile, all.hostFile);
            all.searchPath = either(source.searchPath, all.searchPath);
            all.variables.putAll(source.variables);
            for (Map.Entry<String, String> named : source.parameters.values().entrySet()) {
                if (!parameters.overrules(named.getKey(), named.getValue())) {
                    all.parameters.values().put(named.getKey(), named.getValue());
                }
            }
        }
        return all;
    }

    /** The defaults' host list goes to the first program only, because each mention of a host adds slots. */
    private Program toProgram(Written source, Part all) {
        if (!all.searchPath.isEmpty()) {
            all.variables.put(
                    "PATH",
                    all.searchPath + ":"
                            + all.variables.getOrDefault(
                                    "PATH", invocation.environment().getOrDefault("PATH", "/usr/bin:/bin")));
        }
        Program program = Program.of(source.command)
                .withRanks(all.ranks)
                .withDirectory(all.directory)
                .withHosts(new Hosts(
                        either(
                                source.own.hostList.toString(),
                                programs.isEmpty() ? source.defaults.hostList.toString() : ""),
                        invocation.invoker().localPath(all.hostFile)));
        for (Map.Entry<String, String> variable : all.variables.entrySet()) {
            program = program.withVariable(variable.getKey(), variable.getValue());
        }
        for (Map.Entry<String, String> parameter : FileVariables.rewrite(
                        all.parameters.values(), invocation.invoker()::localPath)
                .entrySet()) {
            program = program.withParameter(parameter.getKey(), parameter.getValue());
        }
        return program;
    }

    private static String either(String own, String fallback) {
        return own.isEmpty() ? fallback : own;
    }

    public Map<String, String> jobParameters() {
        Map<String, String> values = FileVariables.rewrite(parameters.values(), invocation.invoker()::localPath);

        if (dialect != Dialect.OPENMPI) {
            values.put(Dialect.VARIABLE.name(), dialect.toString());
        }
        return values;
    }

    /** Returns the job, without its streams and its listener. */
    public JobSpec.Builder toJob() {
        JobSpec.Builder job =
                JobSpec.builder().environment(invocation.environment()).directory(invocation.directory());
        for (Program program : programs) {
            job.program(program);
        }
        job.parameter(Advice.VARIABLE.name(), "true");
        for (Map.Entry<String, String> parameter : jobParameters().entrySet()) {
            job.parameter(parameter.getKey(), parameter.getValue());
        }
        Limits limits = invocation.invoker().limits();
        if (limits.umask() >= 0) {
            job.umask(limits.umask());
            limits.soft().forEach(job::limit);
        }
        campaign.applyTo(job);
        return timeout.isZero() ? job : job.timeout(timeout);
    }

    /** Returns the virtual machine that the options describe. */
    public DvmSpec toMachine() {
        if (!appFile.isEmpty() || debug || !pidReport.isEmpty()) {
            throw new ProblemException(
                    (debug ? "--debug" : appFile.isEmpty() ? "--report-pid" : "--app") + " cannot be a default",
                    "it is about one job",
                    "give it to orrery run");
        }
        var all = new LinkedHashMap<>(jobParameters());
        all.putAll(part.parameters.values());
        DvmSpec machine = DvmSpec.on(new Hosts(part.hostList.toString(), part.hostFile))
                .withEnvironment(invocation.environment())
                .withDirectory(invocation.directory())
                .withParameter(Advice.VARIABLE.name(), "true");
        // Its jobs are submitted from other directories, where a relative name would mean another file.
        for (Map.Entry<String, String> parameter :
                FileVariables.rewrite(all, this::absoluteIfHere).entrySet()) {
            machine = machine.withParameter(parameter.getKey(), parameter.getValue());
        }
        return machine;
    }

    private String absoluteIfHere(String name) {
        Path file = RawText.resolve(invocation.directory(), name);
        return Files.isRegularFile(file) ? RawText.of(file) : name;
    }
}
