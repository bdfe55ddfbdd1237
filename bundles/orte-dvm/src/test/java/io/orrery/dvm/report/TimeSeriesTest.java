package io.orrery.dvm.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class TimeSeriesTest {
    @Test
    void aColumnHoldsTheMeanOfWhatIsNarrowerThanIt() {
        var load = new TimeSeries();
        load.add(0, 1, 8);
        load.add(6, 10, 2);
        load.add(4092, 4094, 5);

        double[] means = load.means(4094);

        assertThat(means).hasSize(1024).startsWith(2, 1, 1, 0).endsWith(0, 5);
    }

    @Test
    void wideningLosesNothing() {
        var load = new TimeSeries();
        var random = new Random(1);
        double area = 0;
        long span = 0;
        for (int i = 0; i < 2000; i++) {
            long start = random.nextLong(1L << (i / 50));
            long end = start + random.nextLong(1L << (i / 50)) + 1;
            load.add(start, end, 3);
            area += 3.0 * (end - start);
            span = Math.max(span, end);
        }

        assertThat(load.area()).isEqualTo(area);
        assertThat(load.means(span)).hasSize((int) Math.ceil((double) span / TimeSeries.columnWidth(span)));
    }
}
