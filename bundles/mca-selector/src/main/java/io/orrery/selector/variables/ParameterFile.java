package io.orrery.selector.variables;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.mca.Origin;
import io.orrery.support.Reasons;
import io.orrery.support.TextFile;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import org.apache.commons.configuration2.PropertiesConfiguration;
import org.apache.commons.configuration2.ex.ConfigurationException;
import org.jspecify.annotations.Nullable;

/**
 * The content of a parameter file, or of a file given with -am or -tune.
 *
 * @param exports the -x entries of a -tune file: VAR or VAR=VALUE
 * @param badLines the other lines apply all the same
 * @param warnings about values that apply, and are probably not what was meant
 */
record ParameterFile(Layer layer, List<String> exports, List<Problem> badLines, List<String> warnings) {
    static ParameterFile read(Path file, Origin.Source source, boolean lenient, boolean tune) {
        String text = String.join("\n", TextFile.lines(file, "parameter file"));
        return parse(new StringReader(text), RawText.of(file), source, lenient, tune);
    }

    static ParameterFile parse(Reader text, String fileName, Origin.Source source, boolean lenient, boolean tune) {
        var syntax = new Syntax(fileName, tune);
        var configuration = new PropertiesConfiguration();
        configuration.setIncludesAllowed(false);
        configuration.setIOFactory(syntax);
        try {
            configuration.read(text);
        } catch (ConfigurationException | IOException e) {
            throw new ProblemException(Headline.CANNOT_READ.with("parameter file " + fileName), Reasons.of(e), "");
        }
        ParameterReader reader = requireNonNull(syntax.reader);
        var assignments = new LinkedHashMap<String, Assignment>();
        for (Iterator<String> names = configuration.getKeys(); names.hasNext(); ) {
            String name = names.next();
            // getProperty leaves ${...} alone. A repeated name gives a list, of which the last entry wins.
            Object value = configuration.getProperty(name);
            String last = String.valueOf(value instanceof List<?> all ? all.get(all.size() - 1) : value);
            var origin = new Origin(source, fileName + ":" + reader.lineOf(name));
            assignments.put(name, new Assignment(name, last, origin, lenient));
        }
        return new ParameterFile(new Layer(assignments, true), reader.exports(), reader.badLines(), reader.warnings());
    }

    /** Makes the library read with a {@link ParameterReader}, and keeps that for the lines that it saw. */
    private static final class Syntax extends PropertiesConfiguration.DefaultIOFactory {
        private final String fileName;
        private final boolean tune;
        private @Nullable ParameterReader reader;

        Syntax(String fileName, boolean tune) {
            this.fileName = fileName;
            this.tune = tune;
        }

        @Override
        public PropertiesConfiguration.PropertiesReader createPropertiesReader(Reader in) {
            reader = new ParameterReader(in, fileName, tune);
            return reader;
        }
    }
}
