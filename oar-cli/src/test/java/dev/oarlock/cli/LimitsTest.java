package dev.oarlock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each stated limit, from both sides, on a server with a small heap, of which a parameter file may take a sixteenth. Those on the number of jobs take too long to
 * reach here, and benchmarks/limits does. REST's and the agents' are in RestTest and AgentPortTest.
 */
class LimitsTest extends OnSharedCluster {
    /** {@code repeated COUNT TEXT} prints the text so many times, on one line. */
    private static final String REPEATED = "repeated() { yes \"$2\" | head -n \"$1\" | tr -d '\\n'; }; ";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            a command        ~ 128 KiB ~ 131000   ~ 131071   ~ oarsub --hold --array-param-file one "$(repeated $n x)"
            a script         ~ 16 MiB  ~ 16777216 ~ 16777217 ~ head -c $n /dev/zero | tr '\\0' '\\n' > s; chmod +x s; oarsub --hold -S ./s
            a parameter file ~ 23 MiB  ~ 24117246 ~ 24117247 ~ (cat one; head -c $n /dev/zero | tr '\\0' '\\n') > p; oarsub --hold --array-param-file p true
            a filter         ~ 64 KiB  ~ 5000     ~ 5100     ~ oarsub --hold -p "$(repeated $n 'memnode>0 OR ')memnode>0" true
            a request        ~ 64 KiB  ~ 5000     ~ 5100     ~ oarsub --hold -l "{$(repeated $n 'memnode>0 OR ')memnode>0}/core=1" true
            nesting          ~ 64      ~ 64       ~ 65       ~ oarsub --hold -p "$(repeated $n '(')memnode>0$(repeated $n ')')" true
            deep nesting     ~ 64      ~ 1        ~ 16000    ~ oarstat --sql "$(repeated $n 'NOT ')job_id = 0"
            an array         ~ 100000  ~ 2        ~ 100001   ~ oarsub --hold --array $n true
            an array's file  ~ 100000  ~ 2        ~ 9000000  ~ yes x | head -n $n > p; oarsub --hold --array-param-file p true
            """)
    void whatIsWithinItIsTakenAndWhatIsPastItIsRefusedByName(
            String what, String limit, int within, int past, String line) {
        shell.write("one", "x\n");
        shell.ok(REPEATED + "n=" + within + "; " + line);
        long before = shell.submit("--hold true");

        assertThat(shell.refused(REPEATED + "n=" + past + "; " + line))
                .contains(limit)
                .hasSizeLessThan(1000);

        assertThat(shell.submit("--hold true")).isEqualTo(before + 1);
    }
}
