package dev.oarlock.cli.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.cli.harness.Terminal;
import java.io.IOException;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InteractiveTest extends OnSharedCluster {
    private static final String PROMPT = "via the node.*[$#] ";

    private static long enter(Terminal terminal) {
        terminal.shows(PROMPT);
        return Long.parseLong(terminal.shows("Connect to OAR job (\\d+)"));
    }

    @Test
    void theShellHasARealTerminalAndEndsTheJob() throws IOException {
        try (Terminal terminal = new Terminal(shell, "oarsub -I -l host=2/core=1")) {
            long job = enter(terminal);
            terminal.type("echo \"<$OAR_JOB_ID $TERM $(stty size) $PWD $(oarprint host | wc -l)>\"\n");
            terminal.shows(Pattern.quote("<" + job + " xterm 24 80 " + shell.folder() + " 2>"));

            terminal.type("sh -c 'trap \"stty size\" WINCH; echo $((6 * 7))up; while :; do sleep 0.05; done'\n")
                    .shows("42up");
            terminal.resize(50, 132);
            terminal.shows("50 132");
            terminal.type("\3").shows("50 132.*[$#] ");
            terminal.type(
                    "echo interrupted=$?; oarsh -t $(tail -n 1 \"$OAR_NODEFILE\") 'echo $OAR_NODE_RANK $(stty size)'\n");
            terminal.shows("interrupted=130.*1 50 132.*[$#] ");

            terminal.type("exit 3\n").shows("Disconnected from OAR job " + job + "\\.\r\n");
            assertThat(terminal.status()).isEqualTo(3);
            assertThat(shell.reaches(job, "Terminated").get("jobType").asText()).isEqualTo("INTERACTIVE");
        }
    }

    @Test
    void aHangUpEndsTheJob() throws IOException {
        long job;
        try (Terminal terminal = new Terminal(shell, "oarsub -I")) {
            job = enter(terminal);
        }
        assertThat(shell.reaches(job, "Terminated").get("reason").asText()).contains("terminal was left");
    }

    @Test
    void ctrlCOrAHangUpDeletesAJobThatWaits() throws IOException {
        shell.occupy("-l host=3");
        long forsaken;
        try (Terminal interrupted = new Terminal(shell, "oarsub -I");
                Terminal closed = new Terminal(shell, "oarsub -I")) {
            forsaken = Long.parseLong(closed.shows("OAR_JOB_ID=(\\d+).*waiting"));
            long job = Long.parseLong(interrupted.shows("OAR_JOB_ID=(\\d+).*waiting"));
            assertThat(interrupted.type("\3").status()).isEqualTo(130);
            shell.reaches(job, "Error");
        }
        shell.reaches(forsaken, "Error");
    }

    @Test
    void theOwnerIsToldWhenTheJobIsEndedUnderThem() throws IOException {
        try (Terminal terminal = new Terminal(shell, "oarsub -I")) {
            long job = enter(terminal);
            shell.ok("oardel " + job);
            terminal.shows("the job has ended; oarstat");
            assertThat(terminal.status()).isNotZero();
            shell.reaches(job, "Error");
        }
    }

    @Test
    void aPasteLargerThanTheTerminalsBufferArrivesWhole() throws IOException {
        try (Terminal terminal =
                new Terminal(shell, "oarsub -I 'stty raw -echo; echo ready; head -c 300000 | wc -c; seq 50000'")) {
            terminal.shows("ready");
            terminal.type("x".repeat(300_000)).shows("300000\n.*49999\n50000\nDisconnected");
            assertThat(terminal.status()).isZero();
        }
    }

    @Test
    void leavingAVisitSparesTheJob() throws IOException {
        long job = shell.occupy("");
        try (Terminal terminal = new Terminal(shell, "oarsub -C " + job)) {
            enter(terminal);
            terminal.type("echo job=$OAR_JOB_ID; exit\n").shows("job=" + job);
            assertThat(terminal.status()).isZero();
        }
        assertThat(shell.ok("oarconnect " + job + " pwd")).isEqualTo(shell.folder() + "\n");
        assertThat(shell.state(job)).isEqualTo("Running");
        assertThat(shell.as("nobody").refused("oarsub -C " + job)).contains("only its owner");
        assertThat(shell.as("nobody").refused("oarconnect " + job)).contains("you have no running job");
    }

    @Test
    void withNoTerminalTheShellReadsItsInput() {
        Shell.Result result = shell.run("echo 'echo in $OAR_NODE_NAME; exit 4' | oarsub -I -p \"host='node2'\"");
        assertThat(result.out()).endsWith("in node2\n");
        assertThat(result.status()).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
-I -r now                  | 7   | cannot be interactive
-I -t noop                 | 17  | has no shell
-I --array 2               | 1   | cannot be an array
-I --wait                  | 5   | leave out --wait
-C 999999                  | 20  | no job 999999
-C 1 -l gpu=1              | 20  | no other option
--follow --array 2 true    | 5   | shows one job
--notify mail:nobody true  | 250 | not a mail address
--notify [DONE]exec:x true | 250 | no occasion
""")
    void refusesWhatMakesNoSense(String arguments, int status, String cause) {
        Shell.Result result = shell.run("oarsub " + arguments);
        assertThat(result.status()).isEqualTo(status);
        assertThat(result.err()).contains(cause);
        assertThat(result.out()).isEmpty();
    }
}
