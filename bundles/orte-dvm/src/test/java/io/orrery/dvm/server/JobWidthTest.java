package io.orrery.dvm.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.cli.jobline.JobLine;
import io.orrery.cli.jobline.JobLineParser;
import io.orrery.cli.jobline.JobOptions;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.dvm.Doubles;
import io.orrery.support.Dialect;
import java.io.OutputStream;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobWidthTest {
    private static JobLine line(String words, Map<String, String> environment) {
        var parser =
                new JobLineParser(new OptionTable<>(Usage.of("submit", "", "Runs", "", "submit x"), JobOptions.all()));
        return parser.parse(
                new JobLine(Doubles.invocation(words, environment, OutputStream.nullOutputStream()), Dialect.OPENMPI));
    }

    @ParameterizedTest
    @CsvSource({
        "x, 8, false",
        "-n 2 a : -n 3 b, 5, false",
        "-n 1000 x, 8, false",
        "-n 1000 --map-by node:nooversubscribe x, 8, false",
        "-n 1000 --map-by node:OVERSUBSCRIBE x, 500, true",
        "-n 101 --oversubscribe x, 51, true",
        "-n 3 --mca rmaps_base_oversubscribe 1 x, 3, true",
        "-n 3 --am unread.conf x, 3, true"
    })
    void onTwoNodesOfEightSlots(String words, long ranks, boolean mayOversubscribe) {
        assertThat(new JobWidth.Estimator(2, 8, false).of(line(words, Map.of())))
                .isEqualTo(new JobWidth(ranks, mayOversubscribe));
    }

    @Test
    void theEnvironmentAndTheDvmsDefaultsCount() {
        assertThat(new JobWidth.Estimator(1, 8, false)
                        .of(line("-n 20 x", Map.of("OMPI_MCA_rmaps_base_oversubscribe", "1"))))
                .isEqualTo(new JobWidth.Estimator(1, 8, true).of(line("-n 20 x", Map.of())))
                .isEqualTo(new JobWidth(20, true));
    }
}
