package io.orrery.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLConnection;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.SAXException;
import org.xml.sax.SAXNotRecognizedException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Gives Declarative Services one parser for all core bundles, which start on one thread. It would make one for each
 * component, and that takes half as long as parsing.
 */
public final class BootXmlParser extends SAXParserFactory {
    private static final String FACTORY_PROPERTY = "javax.xml.parsers.SAXParserFactory";

    private static volatile @Nullable SAXParser ready;

    /** Loads what reading a component's description takes, for a thread that has nothing else to do. */
    static void load() {
        try {
            SAXParser parser = newDefaultNSInstance().newSAXParser();
            parser.parse(new ByteArrayInputStream("<a b='c'/>".getBytes(UTF_8)), new DefaultHandler());
            ready = parser;
            // Felix asks this of each entry that it opens.
            var unused = URLConnection.guessContentTypeFromName("a.xml");
        } catch (IOException | SAXException | ParserConfigurationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Only for a JVM that is Orrery's alone. */
    static void offer() {
        System.setProperty(FACTORY_PROPERTY, BootXmlParser.class.getName());
    }

    /** Naming the JDK's own factory spares later callers a search of all jars. */
    static void withdraw() {
        System.setProperty(FACTORY_PROPERTY, newDefaultInstance().getClass().getName());
    }

    @Override
    public SAXParser newSAXParser() throws ParserConfigurationException, SAXException {
        SAXParser parser = ready;
        return parser != null ? parser : newDefaultNSInstance().newSAXParser();
    }

    @Override
    public void setFeature(String name, boolean value) throws SAXNotRecognizedException {
        throw new SAXNotRecognizedException(name);
    }

    @Override
    public boolean getFeature(String name) throws SAXNotRecognizedException {
        throw new SAXNotRecognizedException(name);
    }
}
