package io.orrery.head.events;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HelpTextsTest {
    private final HelpTexts help = new HelpTexts();

    @Test
    void countsEachRepeatOnceUnderTheFirstLineThatSaysSomething() {
        assertThat(help.isRepeat("a", "------\nNo network.\nAsk.\n")).isFalse();
        assertThat(help.isRepeat("b", "[n1:7] *** A bad rank\n")).isFalse();
        assertThat(help.isRepeat("a", "other words")).isTrue();
        assertThat(help.isRepeat("a", "")).isTrue();

        assertThat(help.takeCounts())
                .singleElement()
                .asString()
                .startsWith("2 more ranks gave the message \"No network.\"");
        assertThat(help.takeCounts()).isEmpty();

        help.isRepeat("b", "");
        assertThat(help.takeCounts())
                .singleElement()
                .asString()
                .startsWith("1 more rank gave the message \"A bad rank\"");
    }

    @Test
    void keepsNoMoreThanSomeTopics() {
        for (int topic = 0; topic < 1000; topic++) {
            help.isRepeat("topic " + topic, "text");
        }

        assertThat(help.isRepeat("topic 0", "text")).isTrue();
        assertThat(help.isRepeat("topic 999", "text")).isFalse();
    }
}
