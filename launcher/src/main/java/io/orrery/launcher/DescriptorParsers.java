package io.orrery.launcher;

import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.SAXNotRecognizedException;

/** Gives Declarative Services a {@link DescriptorParser}, for as long as all bundles are Orrery's own. */
public final class DescriptorParsers extends SAXParserFactory {
    private static final String FACTORY_PROPERTY = "javax.xml.parsers.SAXParserFactory";

    /** Only for a JVM that is Orrery's alone. */
    static void offer() {
        System.setProperty(FACTORY_PROPERTY, DescriptorParsers.class.getName());
    }

    /** Naming the JDK's own factory spares later callers a search of all jars. */
    static void withdraw() {
        if (DescriptorParsers.class.getName().equals(System.getProperty(FACTORY_PROPERTY))) {
            System.setProperty(FACTORY_PROPERTY, newDefaultInstance().getClass().getName());
        }
    }

    @Override
    public SAXParser newSAXParser() {
        return new DescriptorParser();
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
