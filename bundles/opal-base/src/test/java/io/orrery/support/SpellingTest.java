package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SpellingTest {
    @Test
    void aSwapOfNeighboursIsOneEditAndCaseIsNone() {
        var commands = List.of("stop", "start", "status");
        assertThat(Spelling.nearest("SATRT", commands, 1)).contains("start");
        assertThat(Spelling.nearest("statu", commands, 2)).contains("status");
        assertThat(Spelling.nearest("submit", commands, 2)).isEmpty();
    }
}
