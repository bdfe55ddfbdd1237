package io.orrery.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.util.List;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.junit.jupiter.api.Test;
import org.xml.sax.Attributes;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

class DescriptorParserTest {
    private static final String DESCRIPTION = """
            <?xml version="1.0" encoding="UTF-8"?>
            <scr:component xmlns:scr="http://www.osgi.org/xmlns/scr/v1.4.0" name="a.B" configuration-pid="io.orrery">
              <property name="mca.variables" type="String">one &amp;lt; two
            três</property>
              <service>
                <provide interface="a.C"/>
              </service>
              <reference name="$000" target="(&amp;(a&gt;=1)(b=&quot;&apos;&lt;))" parameter="0" />
              <implementation class="a.B"/>
            </scr:component>
            """;

    @Test
    void reportsWhatTheJdksParserDoes() throws Exception {
        assertThat(events(new DescriptorParser(), DESCRIPTION))
                .isEqualTo(events(SAXParserFactory.newDefaultNSInstance().newSAXParser(), DESCRIPTION))
                .contains("target=(&(a>=1)(b=\"'<))", "one &lt; two\ntrês");
    }

    @Test
    void refusesADescriptionThatIsCutShort() {
        for (int length = 0; length < DESCRIPTION.strip().length(); length++) {
            assertRefused(DESCRIPTION.substring(0, length));
        }
    }

    @Test
    void refusesWhatItDoesNotKnowRatherThanMisreadIt() {
        List.of("<a></b>", "<a><!-- b --></a>", "<a><![CDATA[b]]></a>", "<a b='c'/>", "<a>&#10;</a>")
                .forEach(DescriptorParserTest::assertRefused);
    }

    private static void assertRefused(String text) {
        assertThatThrownBy(() -> events(new DescriptorParser(), text), text).isInstanceOf(SAXException.class);
    }

    private static String events(SAXParser parser, String text) throws Exception {
        var seen = new StringBuilder();
        parser.parse(new ByteArrayInputStream(text.getBytes(UTF_8)), new DefaultHandler() {
            @Override
            public void startElement(String namespace, String localName, String name, Attributes attributes) {
                seen.append(List.of("start", namespace, localName, name));
                for (int i = 0; i < attributes.getLength(); i++) {
                    String attribute = attributes.getLocalName(i);
                    seen.append(attribute + "=" + attributes.getValue("", attribute) + attributes.getValue(attribute));
                }
            }

            @Override
            public void characters(char[] characters, int start, int length) {
                seen.append(characters, start, length);
            }

            @Override
            public void endElement(String namespace, String localName, String name) {
                seen.append(List.of("end", namespace, localName, name));
            }
        });
        return seen.toString();
    }
}
