package io.orrery.selector.variables;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.mca.Origin;
import io.orrery.mca.Variable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringTokenizer;
import org.jspecify.annotations.Nullable;

/** Reads every source of variables, in order of strength. Stronger sources name the files of the weaker ones. */
public final class Sources {
    static final String OPEN_MPI_PREFIX = "OMPI_MCA_";
    static final String OWN_PREFIX = "ORRERY_MCA_";
    private static final String SOURCE_MARK = "SOURCE_";

    private final JobContext context;
    private final List<Layer> layers = new ArrayList<>();
    private final List<String> tuneExports = new ArrayList<>();

    /** The layers that have been read so far, combined. */
    private Layers combined = Layers.NONE;

    public Sources(Map<String, String> given, JobContext context) {
        this.context = context;
        Path override = installed("etc/mca-params-override.conf");
        if (override != null && Files.exists(override)) {
            layers.add(read(override, Origin.Source.OVERRIDE_FILE, false, false).layer());
        }
        layers.add(commandLine(given));
        layers.add(environment(OWN_PREFIX, false));
        layers.add(environment(OPEN_MPI_PREFIX, true));
        combined = new Layers(layers);
        int firstFile = layers.size();
        insert(firstFile, parameterFiles());
        // These are stronger than the parameter files, but are read after them, because a parameter file may name them.
        insert(firstFile, namedFiles(BaseVariables.AM_FILES, ":", false));
        insert(firstFile, namedFiles(BaseVariables.TUNE_FILES, ",", true));
    }

    private void insert(int index, List<Layer> files) {
        if (layers.addAll(index, files)) {
            combined = new Layers(layers);
        }
    }

    /** Returns the settings before it is known which names are Orrery's. */
    public Snapshot preliminary() {
        return new Snapshot(context, combined, Map.of());
    }

    /** Returns whether one of Orrery's own sources has another name, which may be a component's. */
    public boolean namesMoreThan(Set<String> names) {
        for (Assignment assignment : combined.all()) {
            if (!assignment.lenient() && !names.contains(assignment.name())) {
                return true;
            }
        }
        return false;
    }

    /** Returns the settings, given all of Orrery's names. The values of other names go to the ranks. */
    public Snapshot complete(Set<String> ownNames) {
        for (Assignment assignment : combined.all()) {
            if (!foldedName(assignment, ownNames).equals(assignment.name())) {
                layers.replaceAll(layer -> foldCase(layer, ownNames));
                combined = new Layers(layers);
                break;
            }
        }
        var exports = new LinkedHashMap<>(ForeignNames.exports(combined.all(), ownNames, context));
        Snapshot settings = preliminary();
        String delimiter = settings.get(BaseVariables.ENV_LIST_DELIMITER);
        if (delimiter.length() != 1) {
            throw new ProblemException(
                    Headline.INVALID_VALUE.with(BaseVariables.ENV_LIST_DELIMITER),
                    "'" + delimiter + "' is not one character",
                    "use one character, such as ;");
        }
        var entries = new ArrayList<>(tuneExports);
        entries.addAll(split(settings.get(BaseVariables.ENV_LIST), delimiter));
        for (String entry : entries) {
            int equals = entry.indexOf('=');
            String value = equals > 0
                    ? entry.substring(equals + 1)
                    : context.environment().get(entry);
            if (value == null) {
                context.warn("cannot export " + entry + " to the ranks: it is not set");
            } else {
                exports.put(equals > 0 ? entry.substring(0, equals) : entry, value);
            }
        }
        return new Snapshot(context, combined, exports);
    }

    /** People type files, so there the case of Orrery's names does not matter. */
    private static String foldedName(Assignment assignment, Set<String> ownNames) {
        String lower = assignment.name().toLowerCase(Locale.ROOT);
        return assignment.isFromFile() && ownNames.contains(lower) ? lower : assignment.name();
    }

    private static Layer foldCase(Layer layer, Set<String> ownNames) {
        var folded = new LinkedHashMap<String, Assignment>();
        for (Assignment assignment : layer.assignments().values()) {
            String name = foldedName(assignment, ownNames);
            folded.put(name, new Assignment(name, assignment.text(), assignment.origin(), assignment.lenient()));
        }
        return new Layer(folded, layer.isFile());
    }

    private static Layer commandLine(Map<String, String> given) {
        var assignments = new LinkedHashMap<String, Assignment>();
        for (Map.Entry<String, String> entry : given.entrySet()) {
            assignments.put(
                    entry.getKey(),
                    new Assignment(
                            entry.getKey(), entry.getValue(), new Origin(Origin.Source.COMMAND_LINE, ""), false));
        }
        return new Layer(assignments, false);
    }

    private Layer environment(String prefix, boolean lenient) {
        var assignments = new LinkedHashMap<String, Assignment>();
        Map<String, String> environment = context.environment();
        for (Map.Entry<String, String> entry : environment.entrySet()) {
            if (entry.getKey().startsWith(prefix) && !entry.getKey().startsWith(SOURCE_MARK, prefix.length())) {
                String name = entry.getKey().substring(prefix.length());
                String claimed = environment.getOrDefault(prefix + SOURCE_MARK + name, "");
                Origin origin = claimed.startsWith("file:")
                        ? new Origin(Origin.Source.FILE, claimed.substring("file:".length()))
                        : new Origin(Origin.Source.ENVIRONMENT, entry.getKey());
                assignments.put(name, new Assignment(name, entry.getValue(), origin, lenient));
            }
        }
        return new Layer(assignments, false);
    }

    private List<Layer> parameterFiles() {
        var found = new ArrayList<Layer>();
        Snapshot.Resolved<String> list = preliminary().resolve(BaseVariables.PARAM_FILES);
        if (list.value().equals("none")) {
            return found;
        }
        Assignment named = list.value().isEmpty() ? null : list.assignment();
        // A list that Open MPI's sources give replaces Open MPI's file, and leaves Orrery's own in place.
        boolean keepOwn = named == null || named.lenient();
        if (keepOwn) {
            addIfPresent(found, context.inHome(".orrery/mca-params.conf"), false);
        }
        if (named == null) {
            addIfPresent(found, context.inHome(".openmpi/mca-params.conf"), true);
        } else {
            for (String file : split(list.value(), ",:")) {
                addIfPresent(found, RawText.resolve(context.directory(), file), named.lenient());
            }
        }
        if (keepOwn) {
            addIfPresent(found, installed("etc/mca-params.conf"), false);
        }
        return found;
    }

    private void addIfPresent(List<Layer> found, @Nullable Path file, boolean lenient) {
        if (file != null && Files.exists(file)) {
            try {
                found.add(read(file, Origin.Source.FILE, lenient, false).layer());
            } catch (ProblemException e) {
                context.reject(e.problem(), lenient);
            }
        }
    }

    private List<Layer> namedFiles(Variable<String> variable, String separator, boolean tune) {
        Snapshot.Resolved<String> list = preliminary().resolve(variable);
        Assignment named = list.assignment();
        if (named == null) {
            return List.of();
        }
        var found = new ArrayList<Layer>();
        var exports = new ArrayList<String>();
        try {
            for (String name : split(list.value(), separator)) {
                ParameterFile file = read(locate(name), Origin.Source.FILE, named.lenient(), tune);
                found.add(file.layer());
                // The leftmost file wins, so its entries are applied last.
                exports.addAll(0, file.exports());
            }
        } catch (ProblemException e) {
            context.reject(e.problem(), named.lenient());
            return List.of();
        }
        tuneExports.addAll(exports);
        return found;
    }

    private Path locate(String name) {
        Snapshot settings = preliminary();
        String forced = settings.get(BaseVariables.FORCED_PATH);
        Path base = RawText.resolve(context.directory(), forced);
        if (name.contains("/")) {
            return RawText.resolve(base, name);
        }
        var directories = new ArrayList<String>(forced.isEmpty() ? List.of() : List.of(forced));
        String searchPath = settings.get(BaseVariables.SEARCH_PATH);
        if (searchPath.isEmpty()) {
            Path sets = installed("etc/amca-param-sets");
            if (sets != null) {
                directories.add(RawText.of(sets));
            }
            directories.add(RawText.of(context.directory()));
        }
        directories.addAll(split(searchPath, ":"));
        for (String directory : directories) {
            Path file = RawText.resolve(context.directory(), directory + "/" + name);
            if (Files.exists(file)) {
                return file;
            }
        }
        throw new ProblemException(
                Headline.NO_PARAMETER_FILE.with(name),
                "it is not in " + String.join(" or ", directories),
                "give its path, or set " + BaseVariables.SEARCH_PATH);
    }

    private ParameterFile read(Path path, Origin.Source source, boolean lenient, boolean tune) {
        ParameterFile file = ParameterFile.read(path, source, lenient, tune);
        for (String warning : file.warnings()) {
            context.warn(warning);
        }
        for (Problem badLine : file.badLines()) {
            context.reject(badLine, lenient);
        }
        return file;
    }

    private @Nullable Path installed(String name) {
        Optional<Path> installation = context.installation();
        return installation.isPresent() ? installation.get().resolve(name) : null;
    }

    /** Splits at any of the separators, and drops empty parts. */
    public static List<String> split(String list, String separators) {
        var parts = new ArrayList<String>();
        for (var tokens = new StringTokenizer(list, separators); tokens.hasMoreTokens(); ) {
            parts.add(tokens.nextToken());
        }
        return parts;
    }
}
