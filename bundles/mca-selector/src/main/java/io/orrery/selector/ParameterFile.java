package io.orrery.selector;

import io.orrery.base.Problem;
import io.orrery.base.RawText;
import io.orrery.mca.Origin;
import io.orrery.support.TextFile;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import org.apache.commons.configuration2.PropertiesConfiguration;
import org.apache.commons.configuration2.ex.ConfigurationException;

/**
 * The content of a parameter file, or of a file given with -am or -tune.
 *
 * @param exports the -x entries of a -tune file: VAR or VAR=VALUE
 * @param badLines the other lines apply all the same
 */
record ParameterFile(Layer layer, List<String> exports, List<Problem> badLines) {
    static ParameterFile read(Path file, Origin.Source source, boolean lenient, boolean tune) {
        return parse(TextFile.lines(file, "parameter file"), RawText.of(file), source, lenient, tune);
    }

    static ParameterFile parse(
            List<String> lines, String fileName, Origin.Source source, boolean lenient, boolean tune) {
        var reader = new ParameterReader(lines, fileName, tune);
        var configuration = new PropertiesConfiguration();
        configuration.setIncludesAllowed(false);
        configuration.setIOFactory(new PropertiesConfiguration.DefaultIOFactory() {
            @Override
            public PropertiesConfiguration.PropertiesReader createPropertiesReader(Reader in) {
                return reader;
            }
        });
        try {
            configuration.read(Reader.nullReader());
        } catch (ConfigurationException | IOException e) {
            throw new IllegalStateException("the lines are already in memory", e);
        }
        var assignments = new LinkedHashMap<String, Assignment>();
        for (Iterator<String> names = configuration.getKeys(); names.hasNext(); ) {
            String name = names.next();
            // getProperty leaves ${...} alone. A repeated name gives a list, of which the last entry wins.
            Object value = configuration.getProperty(name);
            String text = String.valueOf(value instanceof List<?> all ? all.get(all.size() - 1) : value);
            assignments.put(
                    name,
                    new Assignment(name, text, new Origin(source, fileName + ":" + reader.lineOf(name)), lenient));
        }
        return new ParameterFile(new Layer(assignments), reader.exports(), reader.badLines());
    }
}
