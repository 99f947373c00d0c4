package dev.oarlock.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Terminal;
import dev.oarlock.server.rig.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** oar top, oar shell, the oarsql prompt, and completion in real shells. */
class TerminalTest extends OnSharedCluster {
    private List<String> completions(String line) {
        shell.write("line", line);
        return shell.ok("oar complete -- \"$(cat line)\"")
                .lines()
                .skip(1)
                .map(row -> row.split("\t", 2)[0])
                .toList();
    }

    @Test
    void completionFollowsTheOptionsAndTheCluster() {
        long held = shell.submit("--hold --project 'a$(b)' true");
        Map.of(
                        "oarsub --array-p", "--array-param-file",
                        "oar to", "top token",
                        "oarsub -n x -q be", "besteffort",
                        "oarsub --queue=d", "default",
                        "oarsub -l host=1/gpu=2,w", "walltime=",
                        "oarsub -l \"{rack='r", "r1 r2",
                        "oarsub -p \"rack='r2' and gpu_mo", "gpu_model=",
                        "true | oarstat -fj ", "" + held,
                        "oarresume ", "" + held,
                        "oarnodes node", "node1 node2 node3")
                .forEach((line, wanted) ->
                        assertThat(completions(line)).as(line).containsExactly(wanted.split(" ", -1)));
        assertThat(completions("oarsub --project "))
                .as("what a shell would run")
                .isEmpty();
        assertThat(shell.ok("OAR_DIR=$PWD/none oar complete -- 'oarsub --dry'")).contains("--dry-run\tSay where");
    }

    @ParameterizedTest
    @CsvSource({"bash, --norc", "zsh, -f"})
    void aRealShellCompletes(String program, String plain) throws IOException {
        Needs.present(Files.isExecutable(Path.of("/bin", program)), program);
        shell.write("train.sh", "");
        try (Terminal terminal = new Terminal(shell, program + " " + plain)) {
            terminal.type("source <(oar completion " + program + "); oarsub() { echo \"<$*>\"; }; echo ready$?\n")
                    .shows("ready0");
            terminal.type("oarsub --que\tbest\t-l host=1/core=2,wall\t1 -p gpu_model=A\ttra\t\n")
                    .shows("<--queue besteffort -l host=1/core=2,walltime=1 -p gpu_model=A100 train.sh>");
        }
    }

    @Test
    void theShellCompletesRunsAndRemembers() throws IOException {
        shell.ok("mkdir runs");
        try (Terminal terminal = new Terminal(shell, "oar shell")) {
            terminal.shows("oar> ");
            terminal.type("cd ru\t\n").shows("oar> .*oar> ");
            String id = terminal.type("sub --hol\t-q def\t-l core=1,wall\t0:5 true\n")
                    .shows("OAR_JOB_ID=(\\d+).*oar> ");
            assertThat(shell.job(Long.parseLong(id)).get("launchingDirectory").asText())
                    .endsWith("/runs");
            terminal.type("stat -sj \t| tr a-z A-Z\n").shows(id + ": HOLD.*oar> ");
            assertThat(terminal.type("exit\n").status()).isZero();
        }
        assertThat(shell.read(".oar_history")).contains("sub --hold -q default -l core=1,walltime=0:5 true");
        assertThat(shell.ok("echo help | oar shell")).contains("Submit a job");
    }

    @Test
    void topIsLiveOnATerminalAndPlainOffOne() throws IOException {
        long running = shell.occupy("-l gpu=2 -n \"$(printf 'a\\033[2Jb')\"");
        try (Terminal terminal = new Terminal(shell, "oar top -d 1")) {
            terminal.shows("2 of 2 allocated.*node3.*\u001b\\[3\\dm.*" + running + " .*a\\\\u001b\\[2Jb.*q quit");
            terminal.shows(shell.submit("-l gpu=1 -n later true") + " .*later.*waiting for GPUs");
            terminal.resize(8, 40);
            terminal.type("\t").shows("\u001b\\[8;1H[^\n]*q quit");
            assertThat(terminal.type("q").status()).isZero();
        }
        assertThat(shell.ok("TERM=xterm oar top later"))
                .contains("1 running, 1 waiting", "node1", "waiting for GPUs")
                .doesNotContain("\u001b", "2Jb");
    }

    @Test
    void oarsqlPrintsTablesCsvAndJsonAndHasAPrompt() throws IOException {
        long id = shell.submit("--wait --project sql -n \"$(printf '=1,\\033\"x')\" true");
        String query = " 'SELECT job_name AS name, 1.50 AS half, NULL AS nothing FROM jobs WHERE job_id = " + id + "'";
        assertThat(shell.ok("oarsql" + query)).contains("name", "=1,\\u001b\"x", "1.5");
        assertThat(shell.ok("oarsql --csv" + query)).isEqualTo("name,half,nothing\n\"'=1,\\u001b\"\"x\",1.5,\n");
        assertThat(shell.json("oarsql --json" + query).at("/0/name").asText()).isEqualTo("=1,\u001b\"x");
        assertThat(shell.refused("oarsql 'DELETE FROM job'")).contains("read-only");
        assertThat(shell.ok("oaraccounting")).contains("up to date");
        assertThat(shell.ok("oarstat --accounting 2020-01-01,2100-01-01 -u")).contains("sql:", "Asked");

        try (Terminal terminal = new Terminal(shell, "oarsql")) {
            terminal.shows("oarsql> ");
            terminal.type("SELECT MAX(priority) * 123\nFROM queues WHERE scheduler_p\t<> '';\n")
                    .shows("1230.*oarsql> ");
            assertThat(terminal.type("\\q\n").status()).isZero();
        }
        assertThat(shell.read(".oarsql_history")).contains("scheduler_policy");
    }
}
