package io.orrery.cli.plan;

import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Labelled boxes, collected and then written as SVG. */
final class Drawing {
    private static final int FONT_SIZE = 11;
    private static final double CHARACTER_WIDTH = 6.7;

    private interface Shape {
        void write(XMLStreamWriter svg) throws XMLStreamException;
    }

    private final List<Shape> shapes = new ArrayList<>();
    private int width;
    private int height;

    /** Draws a box with the first label that fits, and the first of all as its tooltip. */
    void box(int x, int y, int boxWidth, int boxHeight, String fill, String... labels) {
        shapes.add(rectangle(x, y, boxWidth, boxHeight, fill, labels[0]));
        int room = (int) (boxWidth / CHARACTER_WIDTH);
        String last = labels[labels.length - 1];
        String label = Stream.of(labels)
                .filter(text -> text.length() <= room)
                .findFirst()
                .orElse(last.substring(0, Math.max(0, Math.min(last.length(), room - 1))) + "…");
        shapes.add(text(x + boxWidth / 2, y + (boxHeight + FONT_SIZE) / 2 - 2, "middle", "normal", label));
    }

    /** As {@link #box}, with an upright stripe of each colour. */
    void stripedBox(int x, int y, int boxWidth, int boxHeight, List<String> fills, String... labels) {
        for (int stripe = 0; fills.size() > 1 && stripe < fills.size(); stripe++) {
            int from = stripe * boxWidth / fills.size();
            shapes.add(rectangle(
                    x + from,
                    y,
                    (stripe + 1) * boxWidth / fills.size() - from,
                    boxHeight,
                    fills.get(stripe),
                    labels[0]));
        }
        box(x, y, boxWidth, boxHeight, fills.size() == 1 ? fills.get(0) : "none", labels);
    }

    /** Returns a place in the order of drawing, for a frame whose size is known only after its content. */
    int mark() {
        return shapes.size();
    }

    void frame(int mark, int x, int y, int frameWidth, int frameHeight, String fill) {
        shapes.add(mark, rectangle(x, y, frameWidth, frameHeight, fill, ""));
    }

    /** Writes a line whose top left corner is at the point. Returns its width. */
    int line(int x, int y, boolean bold, String content) {
        int lineWidth = (int) (content.length() * CHARACTER_WIDTH);
        cover(x + lineWidth, y + FONT_SIZE);
        shapes.add(text(x, y + FONT_SIZE, "start", bold ? "bold" : "normal", content));
        return lineWidth;
    }

    private Shape rectangle(int x, int y, int boxWidth, int boxHeight, String fill, String tooltip) {
        cover(x + boxWidth, y + boxHeight);
        return svg -> {
            start(
                    svg,
                    "rect",
                    "x",
                    x,
                    "y",
                    y,
                    "width",
                    boxWidth,
                    "height",
                    boxHeight,
                    "rx",
                    3,
                    "fill",
                    fill,
                    "stroke",
                    "#9aa3ad",
                    "stroke-width",
                    0.7);
            if (!tooltip.isEmpty()) {
                start(svg, "title");
                end(svg, tooltip);
            }
            end(svg, "");
        };
    }

    private static Shape text(int x, int y, String anchor, String weight, String content) {
        return svg -> {
            start(svg, "text", "x", x, "y", y, "text-anchor", anchor, "font-weight", weight, "pointer-events", "none");
            end(svg, content);
        };
    }

    private void cover(int right, int bottom) {
        width = Math.max(width, right);
        height = Math.max(height, bottom);
    }

    void write(OutputStream out, int margin) throws XMLStreamException {
        XMLStreamWriter svg = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out, "UTF-8");
        svg.writeStartDocument("UTF-8", "1.0");
        start(
                svg,
                "svg",
                "xmlns",
                "http://www.w3.org/2000/svg",
                "width",
                width + margin,
                "height",
                height + margin,
                "font-family",
                "DejaVu Sans Mono, Menlo, Consolas, monospace",
                "font-size",
                FONT_SIZE);
        start(svg, "rect", "width", "100%", "height", "100%", "fill", "white");
        end(svg, "");
        for (Shape shape : shapes) {
            shape.write(svg);
            svg.writeCharacters("\n");
        }
        svg.writeEndDocument();
        svg.flush();
    }

    private static void start(XMLStreamWriter svg, String element, Object... attributes) throws XMLStreamException {
        svg.writeStartElement(element);
        for (int i = 0; i < attributes.length; i += 2) {
            svg.writeAttribute(attributes[i].toString(), attributes[i + 1].toString());
        }
    }

    private static void end(XMLStreamWriter svg, String content) throws XMLStreamException {
        // A program's name may hold what XML forbids.
        svg.writeCharacters(content.replaceAll("[\\p{Cc}\\p{Cs}\\uFFFE\\uFFFF]", "?"));
        svg.writeEndElement();
    }
}
