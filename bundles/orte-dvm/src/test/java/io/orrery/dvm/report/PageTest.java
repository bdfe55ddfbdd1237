package io.orrery.dvm.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.EndReason;
import io.orrery.base.Problem;
import io.orrery.base.RawText;
import java.io.StringReader;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

class PageTest {
    private static final Instant BEGIN = Campaigns.BEGIN;

    /** The page is XML too, which lets a test ask for its parts. */
    private record Parsed(Document document) {
        static Parsed of(Summary campaign) throws Exception {
            return of(Campaigns.pageOf(campaign));
        }

        static Parsed of(String page) throws Exception {
            return new Parsed(DocumentBuilderFactory.newDefaultInstance()
                    .newDocumentBuilder()
                    .parse(new InputSource(new StringReader(page))));
        }

        List<String> texts(String path) throws XPathExpressionException {
            var nodes = (NodeList)
                    XPathFactory.newDefaultInstance().newXPath().evaluate(path, document, XPathConstants.NODESET);
            return IntStream.range(0, nodes.getLength())
                    .mapToObj(i -> nodes.item(i).getTextContent())
                    .toList();
        }

        List<String> totals() throws XPathExpressionException {
            return texts("//dl/div");
        }
    }

    private static List<Summary.Share> on(String host, int slots) {
        return List.of(new Summary.Share(host, slots, 0));
    }

    @Test
    void withoutJobsThePageSaysSo() throws Exception {
        Summary campaign = Campaigns.on(1, 2);
        campaign.finish(BEGIN);

        Parsed page = Parsed.of(campaign);

        assertThat(page.texts("//p")).singleElement().asString().startsWith("No job has been submitted");
        assertThat(page.texts("//svg")).isEmpty();
    }

    @Test
    void barsLieWhereTheirRunsDoAndSideBySideOnANode() throws Exception {
        Summary campaign = Campaigns.on(1, 4);
        campaign.advanceTo(BEGIN);
        campaign.onStarted("1", "one", on("n0", 1));
        campaign.advanceTo(BEGIN.plusSeconds(25));
        campaign.onStarted("2", "two", List.of(new Summary.Share("n0", 3, 2)));
        campaign.advanceTo(BEGIN.plusSeconds(50));
        campaign.onEnded(new Summary.Ending("1", "one", EndReason.SUCCEEDED, Optional.empty(), Optional.empty()));
        campaign.finish(BEGIN.plusSeconds(100));

        Parsed page = Parsed.of(campaign);

        assertThat(page.texts("//g[@class='bar succeeded']/path/@d")).containsExactly("M140 90h512v-20h-512z");
        assertThat(page.texts("//g[@class='bar running']/path/@d")).containsExactly("M396 70h768v-60h-768z");
        assertThat(page.texts("//g/title"))
                .contains("job 2: two\n3 slots on n0, for 1 min 15 s from 25 s\nstill running");
        assertThat(page.totals()).containsExactly("Succeeded1", "Failed0", "Running1", "Waiting0");
        assertThat(page.texts("//p"))
                .contains(
                        "2.8 on average, over 1 min 40 s. The DVM now has 4.",
                        "1.5 on average, over 1 min 40 s.",
                        "No job has failed.");
    }

    @Test
    void aRestartCutsRunsOffAndItsPauseIsLeftOut() throws Exception {
        Summary campaign = Campaigns.on(1, 1);
        campaign.advanceTo(BEGIN);
        campaign.onStarted("1", "long", on("former", 1));
        campaign.advanceTo(BEGIN.plusSeconds(10));
        campaign.onResumed(BEGIN.plusSeconds(80_000));
        campaign.onStarted("1", "long", on("n0", 1));
        campaign.advanceTo(BEGIN.plusSeconds(80_030));
        campaign.onEnded(new Summary.Ending("1", "long", EndReason.SUCCEEDED, Optional.empty(), Optional.empty()));
        campaign.finish(BEGIN.plusSeconds(90_000));

        Parsed page = Parsed.of(campaign);

        assertThat(page.texts("//g[@class='bar stopped']/title"))
                .containsExactly("job 1: long\n1 slot on former, for 10 s from 0 s\ncut off by a restart of the DVM");
        assertThat(page.texts("//svg[@id='nodes']/line[@class='restart']/@x1")).containsExactly("396");
        assertThat(page.totals()).containsExactly("Succeeded1", "Failed0", "Running0", "Waiting0", "Runs cut off1");
    }

    @Test
    void aClockThatIsSetBackMakesNoRunEndBeforeItsStart() throws Exception {
        Summary campaign = Campaigns.on(1, 1);
        campaign.advanceTo(BEGIN);
        campaign.onStarted("1", "", on("n0", 1));
        campaign.advanceTo(BEGIN.minusSeconds(3600));
        campaign.onEnded(new Summary.Ending("1", "", EndReason.EXIT, Optional.empty(), Optional.empty()));
        campaign.finish(BEGIN);

        assertThat(Parsed.of(campaign).texts("//g[@class='bar failed']/path/@d"))
                .containsExactly("M140 50h1024v-40h-1024z");
    }

    @Test
    void usersTextStaysText() throws Exception {
        String text =
                "</title><b a=\"'>&lt;]]>\uD83D\uDE80" + RawText.decode(new byte[] {(byte) 0xff, 0, 27}) + "\u202E";
        String shown = "</title><b a=\"'>&lt;]]>\uD83D\uDE80\\xFF<U+0000><U+001B><U+202E>";
        Summary campaign = Campaigns.on(1, 1);
        campaign.advanceTo(BEGIN);
        campaign.onStarted("1", text, on(text, 1));
        campaign.onEnded(new Summary.Ending(
                "1", text, EndReason.ABORT, Optional.of(new Problem(text, text, "")), Optional.empty()));
        campaign.finish(BEGIN);

        Parsed page = Parsed.of(campaign);

        assertThat(page.texts("//td")).containsExactly("1", shown, "0 ms", shown, "abort", shown + shown);
        assertThat(page.texts("//b")).isEmpty();
    }

    @Test
    void oneFailureAmongManyTasksIsMarkedAndListed() throws Exception {
        Parsed page = Parsed.of(
                Campaigns.sweep(4, 8, 100_000, task -> task == 77_777 ? EndReason.SIGNAL : EndReason.SUCCEEDED));

        assertThat(page.totals()).startsWith("Succeeded99,999", "Failed1");
        assertThat(page.texts("//g")).isEmpty();
        assertThat(page.texts("//path[@class='mark']/@d"))
                .singleElement()
                .asString()
                .containsOnlyOnce("M");
        assertThat(page.texts("//tbody/tr/td[1]")).containsExactly("1[77777]");
    }

    @Test
    void aHugeCampaignMakesASmallPageThatCountsEveryFailure() throws Exception {
        String html = Campaigns.pageOf(Campaigns.sweep(
                4096,
                1,
                200_000,
                task -> task == 199_999
                        ? EndReason.SIGNAL
                        : task % 2 == 0 ? EndReason.SUCCEEDED : task % 4 == 1 ? EndReason.EXIT : EndReason.CANCELLED));
        Parsed page = Parsed.of(html);

        assertThat(html.length()).isLessThan(2_000_000);
        assertThat(page.totals()).startsWith("Succeeded100,000", "Failed100,000");
        assertThat(page.texts("//p[@id='failures-counts']"))
                .singleElement()
                .asString()
                .contains("50,000 exit", "49,999 cancelled", "1 signal", "98,999 are not");
        assertThat(page.texts("//tbody/tr/td[5]"))
                .hasSize(Failures.MAX_LISTED + 1)
                .endsWith("signal");
        assertThat(page.texts("//text[@class='node']/text()")).hasSize(64).startsWith("n0 +63", "n64 +63");
    }

    @Test
    void formerNodesBeyondTheLastRowShareIt() {
        var nodes = new NodeRows(List.of());
        for (int node = 0; node < 500; node++) {
            nodes.add(new Run("1", "", 0, 1, Outcome.SUCCEEDED, ""), "n" + node, 1);
        }

        assertThat(nodes.rows()).hasSize(96).flatMap(row -> row.hosts).hasSize(500);
    }
}
