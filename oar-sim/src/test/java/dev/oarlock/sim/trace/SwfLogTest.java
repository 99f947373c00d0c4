package dev.oarlock.sim.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Job;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SwfLogTest {
    private static final String REST = " -1 1 7 3 -1 2 -1 -1 -1\n";
    private static final String LOG =
            "; Acknowledge: A computing centre\n; MaxNodes: 4\n; MaxProcs: 8 (2, 6)\n; UnixStartTime: 1000\n"
                    + "  5 20 3 100  2 12.50 -1  4 60" + REST
                    + "  6 10 0  30  3    -1 -1 -1 -1" + REST
                    + "  8 20 0  30  1    -1 -1  0 90" + REST
                    + "  9 30 0  -1  1    -1 -1  1 90" + REST
                    + " 10 -1 0  30  1    -1 -1  1 90" + REST
                    + " 11 40 0  30 -1    -1 -1 -1 90" + REST
                    + " 12 50 0  30  9    -1 -1  9 90" + REST;

    @Test
    void keepsRanksAndCountsByTheRules() {
        Trace read = Texts.trace(LOG);
        Trace trace = read.fitting(read.origin().setup().orElseThrow(), Policies.onClassPath(), "it");
        assertThat(Texts.jobs(trace))
                .containsExactly(
                        "6 at 10 for 30: /core=3,walltime=0:0:30",
                        "5 at 20 for 100: /core=4,walltime=0:1:0",
                        "8 at 20 for 30: /core=1,walltime=0:1:30");
        assertThat(trace.jobs()).extracting(job -> job.job().id()).isSorted();
        assertThat(trace.jobs().get(1).job())
                .extracting(Job::user, Job::project, Job::queue)
                .containsExactly("7", "3", "2");
        assertThat(trace.dropped())
                .isEqualTo(Map.of(
                        "no run time",
                        1L,
                        "no submit time",
                        1L,
                        "no processors",
                        1L,
                        "too large or unsuitable for it",
                        1L));
        assertThat(trace.adjusted().values()).containsExactly(1L, 1L);
        assertThat(trace.origin().records()).isEqualTo(7);
        assertThat(trace.origin().coresPerNode()).hasValue(2);
        assertThat(trace.origin().credits()).containsExactly("Acknowledge: A computing centre");
        assertThat(trace.between(1020, 1021).jobs()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"; MaxNodes: 16|16", ";maxprocs:32|32", "; MaxProcs: -1\\n; MaxNodes: 5|5"})
    void findsTheMachine(String header, int processors) {
        Trace trace = Texts.trace(header.replace("\\n", "\n") + "\n1 0 0 1 1 -1 -1 1 1" + REST);
        assertThat(trace.origin().setup().orElseThrow().cluster().capacity().cores())
                .isEqualTo(processors);
    }

    @Test
    void readsTheSameFromWindowsAndFromGzip() throws IOException {
        List<String> clean = Texts.jobs(Texts.trace(LOG));
        assertThat(Texts.jobs(
                        Texts.trace("\ufeff" + LOG.replace("\n", "\r\n\r\n").replace(' ', '\t'))))
                .isEqualTo(clean);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(packed)) {
            gzip.write(LOG.getBytes(UTF_8));
        }
        assertThat(Texts.jobs(read(packed.toByteArray()))).isEqualTo(clean);
        assertThatThrownBy(() -> read(Arrays.copyOf(packed.toByteArray(), packed.size() - 20)))
                .hasMessageContaining("incomplete gzip");
        assertThatThrownBy(() -> read(LOG.getBytes(StandardCharsets.UTF_16))).hasMessageContaining("not UTF-8");
    }

    private static Trace read(byte[] bytes) {
        return Trace.read(new InputLines("f", new ByteArrayInputStream(bytes)), List.of(), ZoneOffset.UTC);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 0 0 1h 1 -1 -1 1 1                   | field 4 (run time) is '1h'
            1 0 0 1 - -1 -1 1 1                    | field 5 (allocated processors) is '-'
            1 0 0 1,5 1 -1 -1 1 1                  | field 4 (run time) is '1,5'
            1 0 0 1 1 -1 -1 1                      | field 18 (think time) is missing
            1 0 0 1 1 -1 -1 1 1 1                  | field 19
            1 99999999999999999999 0 1 1 -1 -1 1 1 | field 2 (submit time) is over the limit
            """)
    void namesTheLineAndTheField(String start, String cause) {
        assertThatThrownBy(() -> Texts.trace("; MaxProcs: 4\n\n" + start + REST))
                .isInstanceOf(Refusal.class)
                .hasMessageStartingWith("f, line 3: " + cause);
    }

    @Test
    void refusesWhatIsNoTrace() {
        assertThatThrownBy(() -> Texts.trace(" \n")).hasMessage("f is empty");
        assertThatThrownBy(() -> Texts.trace("a,b\n1,2\n")).hasMessageContaining("no format known");
    }
}
