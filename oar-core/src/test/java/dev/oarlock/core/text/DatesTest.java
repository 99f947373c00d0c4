package dev.oarlock.core.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatesTest {
    private static final ZoneId PARIS = ZoneId.of("Europe/Paris");
    private static final long NOW = Instant.parse("2031-01-10T23:30:00Z").getEpochSecond();

    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
            2031-06-08 19:05:00,       2031-06-08T17:05:00Z
            2031-3-7 9:5:0,            2031-03-07T08:05:00Z
            2031/03/07  09:05,         2031-03-07T08:05:00Z
            2031-03-07,                2031-03-06T23:00:00Z
            2031-03-07T09:05:00-05:00, 2031-03-07T14:05:00Z
            2031-10-26 02:30,          2031-10-26T00:30:00Z
            18:00,                     2031-01-11T17:00:00Z
            now,                       2031-01-10T23:30:00Z
            """)
    void readsInTheCallersZone(String typed, Instant expected) {
        assertThat(Dates.parse(typed, PARIS, NOW)).isEqualTo(expected.getEpochSecond());
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            01/02/2031            | year first
            2031-02-30            | no such date
            2031-02-03 25:00      | no such date
            2031-03-30 02:30      | jump to 2031-03-30 03:00:00
            2031-02-03,2031-02-02 | must come after
            """)
    void refusesWithTheCause(String typed, String cause) {
        assertThatThrownBy(() -> Dates.parseSpan(typed, PARIS, NOW)).hasMessageContaining(cause);
    }

    @Test
    void anEndWithNoDayIsOnTheDayOfTheStart() {
        Dates.Span span = Dates.parseSpan("2031-3-7 9:00, 11:30", PARIS, NOW);
        assertThat(Dates.text(span.end().orElseThrow(), PARIS)).isEqualTo("2031-03-07 11:30:00");
    }
}
