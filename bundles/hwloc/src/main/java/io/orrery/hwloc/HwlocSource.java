package io.orrery.hwloc;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.Reasons;
import io.orrery.support.TextFile;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
import io.orrery.topo.TopologySource;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.osgi.service.component.annotations.Component;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** The topology that the real libhwloc finds. */
@Component
@McaComponent(
        framework = "topo",
        component = "hwloc",
        priority = HwlocSource.PRIORITY,
        variables = "topo_hwloc_library")
public final class HwlocSource implements TopologySource {
    static final int PRIORITY = 50;

    private static final Variable<String> LIBRARY = Variable.of(
                    "topo_hwloc_library", ValueType.STRING, "libhwloc.so.15", "The library of hwloc 2.1 or later")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);
    private static final String XML_REMEDY = "make the file with: lstopo FILE.xml";

    @Override
    public List<Variable<?>> variables() {
        return List.of(LIBRARY);
    }

    @Override
    public Offer query(Settings settings) {
        try {
            var unused = new Libhwloc(settings.get(LIBRARY));
            return new Offer.Accept(PRIORITY);
        } catch (UnsatisfiedLinkError e) {
            return new Offer.Decline("cannot load " + settings.get(LIBRARY) + " (" + Reasons.ofLinking(e)
                    + "); install hwloc 2 (Debian: libhwloc15), or set " + LIBRARY);
        }
    }

    @Override
    public Topology discover(Settings settings) {
        return discover(settings, false);
    }

    @Override
    public Topology discoverWithDevices(Settings settings) {
        return discover(settings, true);
    }

    private static Topology discover(Settings settings, boolean withDevices) {
        Optional<Topology> machine = new Libhwloc(settings.get(LIBRARY)).load(null, withDevices);
        CpuSet mask = CpuSet.of(ThisProcess.allowedCpus());
        if (machine.isEmpty() || !machine.get().allowed().intersects(mask)) {
            throw new ProblemException(
                    "hwloc cannot describe " + ThisProcess.hostName(),
                    machine.isEmpty()
                            ? "it failed to load the topology"
                            : "it finds none of the CPUs that we may use, " + mask,
                    "unset HWLOC_XMLFILE and its like, or pass --mca topo flat");
        }
        return machine.get().allowing(mask);
    }

    @Override
    public Optional<String> describe(Settings settings) {
        return new Libhwloc(settings.get(LIBRARY)).exportWithDevices();
    }

    @Override
    public Topology read(Path xml, Settings settings) {
        String what = Headline.CANNOT_READ.with("the topology " + RawText.of(xml));
        byte[] text = RawText.encode(String.join("\n", TextFile.lines(xml, "the topology")) + "\n");
        var format = new FormatReader();
        // hwloc names no line, and can abort the process on a file that was cut short.
        try {
            SAXParserFactory parsers = SAXParserFactory.newDefaultInstance();
            parsers.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            parsers.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
            parsers.newSAXParser().parse(new ByteArrayInputStream(text), format);
        } catch (SAXException | ParserConfigurationException | IOException e) {
            throw new ProblemException(
                    what,
                    (e instanceof SAXParseException at ? "line " + at.getLineNumber() + ": " : "") + e.getMessage(),
                    XML_REMEDY);
        }
        return new Libhwloc(settings.get(LIBRARY))
                .load(text, true)
                .orElseThrow(() -> format.isNewer()
                        ? new ProblemException(
                                what,
                                "it is in format " + format.version + ", which is newer than this hwloc reads",
                                "make it in format 2, with the newer hwloc's: lstopo --export-xml-flags v2 FILE.xml")
                        : new ProblemException(
                                what, "it is XML, but not a topology that this hwloc knows", XML_REMEDY));
    }

    /** Notes the version that the root element states. */
    private static final class FormatReader extends DefaultHandler {
        private String version = "";

        @Override
        public void startElement(String uri, String localName, String name, org.xml.sax.Attributes attributes) {
            if (name.equals("topology")) {
                version = Objects.requireNonNullElse(attributes.getValue("version"), "");
            }
        }

        boolean isNewer() {
            return version.matches("([3-9]|[1-9]\\d+)(\\..*)?");
        }
    }
}
