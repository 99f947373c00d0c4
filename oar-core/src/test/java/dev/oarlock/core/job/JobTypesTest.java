package dev.oarlock.core.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobTypesTest {
    @Test
    void whatIsStoredMeansTheSameInAnyZone() {
        JobTypes typed = parse(
                "BestEffort;besteffort;inner=042;timesharing=name,*;postpone=2031-7-1 9:30;token:Matlab=2;monitor=power;exotic");
        assertThat(typed.texts())
                .containsExactly(
                        "besteffort",
                        "inner=42",
                        "timesharing=*,name",
                        "postpone=2031-07-01T07:30:00Z",
                        "token:matlab=2",
                        "monitor=power",
                        "exotic");
        assertThat(JobTypes.parse(typed.texts(), ZoneId.of("Asia/Tokyo"), 0)).isEqualTo(typed);
        assertThat(typed.besteffort()).isTrue();
        assertThat(typed.without("besteffort").besteffort()).isFalse();
        assertThat(typed.inner()).hasValue(42);
        assertThat(typed.timesharing()).contains(new JobTypes.Timesharing(false, true));
        assertThat(typed.postpone())
                .hasValue(Instant.parse("2031-07-01T07:30:00Z").getEpochSecond());
        assertThat(typed.deadline()).isEmpty();
        assertThat(typed.tokens()).isEqualTo(Map.of("matlab", 2));
        assertThat(typed.siteNames()).containsExactly("monitor", "exotic");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '~', textBlock = """
            besteffort,idempotent                   ~ to each -t
            noop=1                                  ~ no value
            inner                                   ~ inner=ID
            inner=1;inner=2                         ~ twice
            timesharing=user,user                   ~ timesharing=*,*
            placeholder=                            ~ placeholder=NAME
            token:matlab=0                          ~ token:NAME=COUNT
            expire=tomorrow                         ~ not a date
            postpone=2031-02-02;deadline=2031-02-01 ~ never start
            """)
    void refusesWithTheCause(String typed, String cause) {
        assertThatThrownBy(() -> parse(typed)).hasMessageContaining(cause);
    }

    private static JobTypes parse(String typed) {
        return JobTypes.parse(List.of(typed.split(";")), ZoneId.of("Europe/Paris"), 0);
    }
}
