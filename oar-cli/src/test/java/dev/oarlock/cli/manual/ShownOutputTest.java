package dev.oarlock.cli.manual;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShownOutputTest {
    /** A semicolon ends a line. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            # scenario               | shown                          | printed                          | matches
            another word             | 4 gpus                         | 4 cores                          | false
            another number           | 4 gpus                         | 8 gpus                           | false
            a line more              | a                              | a;b                              | false
            a line less              | a;b                            | a                                | false
            omitted lines            | a;...;d                        | a;b;c;d                          | true
            a wrong line after those | a;...;d                        | a;b;c                            | false
            wider columns            | ID NAME                        | ID    NAME                       | true
            other ids                | 42 43 42.                      | 7 108 7.                         | true
            one id for two           | 42 42                          | 7 8                              | false
            a figure that is no id   | 42.5                           | 7.5                              | false
            another time             | 2031-03-01 14:00:00 (in 4 h)   | 2027-01-01 02:30:00 (in 3 min)   | true
            a time that was asked    | 2031-03-07 09:00:00            | 2031-03-07 10:00:00              | false
            """)
    void onlyIdsTimesAndWidthsMayVary(String scenario, String shown, String printed, boolean matches) {
        ShownOutput output = new ShownOutput("oarsub -r '2031-03-07 09:00'", lines(shown));

        assertThat(output.matches(lines(printed))).isEqualTo(matches);
    }

    private static String lines(String text) {
        return text.replace(';', '\n') + "\n";
    }
}
