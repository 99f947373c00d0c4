package dev.oarlock.server.calendar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.text.Refusal;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CronTest {
    private static final ZoneId PARIS = ZoneId.of("Europe/Paris");

    /** In 2031 the clocks in Paris skip 02:00 to 03:00 on 30 March, and repeat it on 26 October. Times are UTC. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a skipped time comes at the jump | 30 2 * * *      | 03-29T00:00 | 03-29T01:30 03-30T01:00 03-31T00:30
            several skipped times come once  | 10,40 2 * * *   | 03-30T00:00 | 03-30T01:00 03-31T00:10
            a repeated time comes once       | 30 2 * * *      | 10-25T12:00 | 10-26T00:30 10-27T01:30
            also if asked in its second run  | 30 2 * * *      | 10-26T01:10 | 10-27T01:30
            every hour goes on in autumn     | 30 * * * *      | 10-25T23:45 | 10-26T00:30 10-26T01:30 10-26T02:30
            and on the hour                  | @hourly         | 10-25T23:45 | 10-26T00:00 10-26T01:00 10-26T02:00
            and in spring                    | 0 * * * *       | 03-29T23:45 | 03-30T00:00 03-30T01:00 03-30T02:00
            Sunday is 0                      | 0 12 * * 0      | 01-01T00:00 | 01-05T11:00 01-12T11:00
            and 7                            | 0 12 * * 6-7    | 01-01T00:00 | 01-04T11:00 01-05T11:00 01-11T11:00
            days have names                  | 0 12 * jan mon-tue | 01-01T00:00 | 01-06T11:00 01-07T11:00 01-13T11:00
            a step after names               | 0 12 * * MON-FRI/2 | 01-01T00:00 | 01-01T11:00 01-03T11:00 01-06T11:00 01-08T11:00
            and of months                    | 0 12 1 JAN-JUN/4 * | 01-02T00:00 | 05-01T10:00
            a date or a weekday will do      | 0 12 2 * 1      | 01-01T00:00 | 01-02T11:00 01-06T11:00
            the last Friday, as in Quartz    | 0 0 12 ? * 6L   | 01-01T00:00 | 01-31T11:00 02-28T11:00
            """)
    void givesItsTimes(String scenario, String expression, String from, String times) {
        Cron cron = Cron.parse(expression, PARIS);
        long time = utc(from);
        for (String expected : times.split(" ", -1)) {
            time = cron.next(time);
            assertThat(Instant.ofEpochSecond(time)).isEqualTo(Instant.ofEpochSecond(utc(expected)));
        }
    }

    private static long utc(String time) {
        return Instant.parse("2031-" + time + ":00Z").getEpochSecond();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "daily",
                "* * * *",
                "61 * * * *",
                "0 24 * * *",
                "0 0 * * 8",
                "0 0 * * someday",
                "*/0 * * * *",
                "* * * * * ?",
                "0 0 32 * *"
            })
    void refusesWhatIsNone(String expression) {
        assertThatThrownBy(() -> Cron.parse(expression, PARIS))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("MINUTE HOUR");
    }

    @Test
    void aDayThatDoesNotExistNeverComes() {
        assertThat(Cron.parse("0 0 30 2 *", PARIS).next(utc("01-01T00:00"))).isEqualTo(Cron.NEVER);
    }
}
