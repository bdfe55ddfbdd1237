package io.orrery.dvm.report;

import io.orrery.base.RawText;
import java.io.Writer;
import java.math.BigDecimal;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes HTML and SVG. Whatever is given as text or as an attribute's value stays text. */
final class Markup {
    private final XMLStreamWriter xml;

    Markup(Writer out) throws XMLStreamException {
        xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
        xml.writeDTD("<!DOCTYPE html>");
    }

    /** @param attributes names and values in turn */
    Markup open(String element, Object... attributes) throws XMLStreamException {
        xml.writeStartElement(element);
        return with(attributes);
    }

    /** Writes an element that has no content, and no end tag. */
    Markup empty(String element, Object... attributes) throws XMLStreamException {
        xml.writeEmptyElement(element);
        return with(attributes);
    }

    private Markup with(Object... attributes) throws XMLStreamException {
        for (int i = 0; i < attributes.length; i += 2) {
            Object value = attributes[i + 1];
            xml.writeAttribute(
                    attributes[i].toString(), value instanceof Double real ? number(real) : readable(value.toString()));
        }
        return this;
    }

    Markup text(String text) throws XMLStreamException {
        xml.writeCharacters(readable(text));
        return this;
    }

    Markup close() throws XMLStreamException {
        xml.writeEndElement();
        return this;
    }

    /** Writes an element that holds only text. */
    Markup leaf(String element, String text, Object... attributes) throws XMLStreamException {
        return open(element, attributes).text(text).close();
    }

    /** Closes what is still open. */
    void finish() throws XMLStreamException {
        xml.writeEndDocument();
        xml.flush();
    }

    /** Returns a coordinate, to a tenth of a pixel. */
    static String number(double value) {
        return BigDecimal.valueOf(Math.round(value * 10), 1)
                .stripTrailingZeros()
                .toPlainString();
    }

    /** Shows invisible characters by their codes, and a byte that is not UTF-8 as in {@code \xFF}. */
    private static String readable(String text) {
        var shown = new StringBuilder();
        RawText.visible(text).codePoints().forEach(character -> {
            if (Character.getType(character) == Character.SURROGATE) {
                shown.append(String.format("\\x%02X", character & 0xff));
            } else {
                shown.appendCodePoint(character);
            }
        });
        return shown.toString();
    }
}
