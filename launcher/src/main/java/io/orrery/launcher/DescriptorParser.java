package io.orrery.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import javax.xml.parsers.SAXParser;
import org.xml.sax.SAXException;
import org.xml.sax.SAXNotRecognizedException;
import org.xml.sax.SAXNotSupportedException;
import org.xml.sax.XMLReader;
import org.xml.sax.helpers.AttributesImpl;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Reads the XML that bnd writes to describe a component: elements, attributes, text and the five named entities. Loading
 * the JDK's parser would take a tenth of a cold start.
 */
@SuppressWarnings("deprecation") // A SAXParser must name SAX 1's Parser.
final class DescriptorParser extends SAXParser {
    private final Map<String, String> namespaceByPrefix = new HashMap<>();
    private String text = "";
    private int at;

    @Override
    public void parse(InputStream in, DefaultHandler handler) throws IOException, SAXException {
        text = new String(in.readAllBytes(), UTF_8);
        at = text.startsWith("<?xml") ? find("?>", 0) + 2 : 0;
        skipSpace();
        element(handler);
    }

    private void element(DefaultHandler handler) throws SAXException {
        expect("<");
        String name = name();
        AttributesImpl attributes = attributes();
        int colon = name.indexOf(':');
        String namespace = namespaceByPrefix.getOrDefault(name.substring(0, colon + 1), "");
        String localName = name.substring(colon + 1);
        handler.startElement(namespace, localName, name, attributes);
        if (!take("/>")) {
            expect(">");
            content(handler);
            expect(name + ">");
        }
        handler.endElement(namespace, localName, name);
    }

    private AttributesImpl attributes() throws SAXException {
        var attributes = new AttributesImpl();
        for (skipSpace(); !text.startsWith(">", at) && !text.startsWith("/>", at); skipSpace()) {
            String name = name();
            expect("=\"");
            String value = upTo("\"");
            at++;
            if (name.startsWith("xmlns:")) {
                namespaceByPrefix.put(name.substring("xmlns:".length()) + ":", value);
            } else {
                attributes.addAttribute("", name, name, "CDATA", value);
            }
        }
        return attributes;
    }

    /** Reads up to the name in the end tag. */
    private void content(DefaultHandler handler) throws SAXException {
        while (true) {
            char[] characters = upTo("<").toCharArray();
            handler.characters(characters, 0, characters.length);
            if (take("</")) {
                return;
            }
            element(handler);
        }
    }

    private String name() throws SAXException {
        int start = at;
        while (at < text.length() && isInName(text.charAt(at))) {
            at++;
        }
        if (at == start) {
            throw expected("a name");
        }
        return text.substring(start, at);
    }

    private static boolean isInName(char c) {
        return (c >= 'a' && c <= 'z') || c == ':' || c == '-' || (c >= 'A' && c <= 'Z');
    }

    private String upTo(String end) throws SAXException {
        int start = at;
        at = find(end, start);
        String raw = text.substring(start, at);
        if (raw.indexOf('&') < 0) {
            return raw;
        }
        if (raw.contains("&#")) {
            throw expected("only named entities");
        }
        return raw.replace("&lt;", "<")
                .replace("&gt;", ">")
                .replace("&quot;", "\"")
                .replace("&apos;", "'")
                .replace("&amp;", "&");
    }

    private int find(String wanted, int from) throws SAXException {
        int found = text.indexOf(wanted, from);
        if (found < 0) {
            throw expected(wanted);
        }
        return found;
    }

    private void skipSpace() {
        while (at < text.length() && text.charAt(at) <= ' ') {
            at++;
        }
    }

    private boolean take(String wanted) {
        boolean isNext = text.startsWith(wanted, at);
        if (isNext) {
            at += wanted.length();
        }
        return isNext;
    }

    private void expect(String wanted) throws SAXException {
        if (!take(wanted)) {
            throw expected(wanted);
        }
    }

    private SAXException expected(String what) {
        return new SAXException("expected " + what + " at character " + at + " of a component's description");
    }

    @Override
    public org.xml.sax.Parser getParser() throws SAXException {
        throw new SAXNotSupportedException();
    }

    @Override
    public XMLReader getXMLReader() throws SAXException {
        throw new SAXNotSupportedException();
    }

    @Override
    public boolean isNamespaceAware() {
        return true;
    }

    @Override
    public boolean isValidating() {
        return false;
    }

    @Override
    public void setProperty(String name, Object value) throws SAXNotRecognizedException {
        throw new SAXNotRecognizedException(name);
    }

    @Override
    public Object getProperty(String name) throws SAXNotRecognizedException {
        throw new SAXNotRecognizedException(name);
    }
}
