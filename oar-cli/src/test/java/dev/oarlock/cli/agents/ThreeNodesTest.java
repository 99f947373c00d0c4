package dev.oarlock.cli.agents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.cli.harness.Hosts;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.cli.harness.Terminal;
import dev.oarlock.server.rig.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The production daemons on five hosts: a server with no agent, three nodes and a login host. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ThreeNodesTest {
    private static final List<String> NODES = List.of("n1", "n2", "n3");
    private static final String SUM = "500000500000\n";

    private Hosts hosts;
    private Shell admin;
    private Shell user;
    private Process server;

    @BeforeAll
    void start() throws IOException {
        Needs.present(
                Stream.of("/usr/bin/mpicc.openmpi", "/usr/bin/mpicc.mpich", "/usr/sbin/ip")
                        .map(Path::of)
                        .allMatch(Files::exists),
                "Open MPI, MPICH and iproute2");
        Needs.present(System.getProperty("user.name").equals("root"), "root");
        hosts = new Hosts("head", "n1", "n2", "n3", "login");
        admin = hosts.on("head");
        user = hosts.on("login").as(Hosts.USER);
        admin.write("oar.conf", "cosystem_host = n3\n");
        admin.write("agent.conf", "tmp = /dev/shm\nprologue = /home/work/prologue\n");
        admin.write("prologue", "#!/bin/sh\necho \"$(hostname) $OAR_JOB_TYPES\" >>/home/work/prepared.$1\n");
        server = hosts.start("head", "oar server --config oar.conf");
        admin.write("sum.c", new String(getClass().getResourceAsStream("sum.c").readAllBytes(), UTF_8));
        admin.ok("mpicc.openmpi -o sum.openmpi sum.c && mpicc.mpich -o sum.mpich sum.c");
        admin.until(() -> admin.run("oar join-token --uses 3 >token && oar join-token --login >login-token")
                        .status()
                == 0);
        for (String node : NODES) {
            hosts.start(node, "oar agent --config agent.conf --join - <token");
        }
        hosts.start("login", "oar agent --join - <login-token");
        admin.until(() -> states().equals(List.of("Alive", "Alive", "Alive"))
                && user.run("oarstat").status() == 0);
    }

    @AfterAll
    void stop() {
        if (hosts != null) {
            hosts.close();
        }
    }

    @AfterEach
    void deleteJobs() {
        NODES.forEach(node -> hosts.plug(node, true));
        admin.close();
        admin.ok("rm released");
    }

    private List<String> states() {
        JsonNode nodes = admin.json("oarnodes -sJ");
        return NODES.stream()
                .filter(nodes::has)
                .map(node -> nodes.get(node).elements().next().asText())
                .toList();
    }

    /** In the job's order, which follows the order that they joined in. */
    private List<String> hostsOf(long job) {
        List<String> names = new ArrayList<>();
        user.job(job).get("assigned_network_address").forEach(name -> names.add(name.asText()));
        assertThat(names).containsExactlyInAnyOrderElementsOf(NODES);
        return names;
    }

    @Test
    void anMpiJobOutlastsACutLink() {
        long job = user.submit("-l host=3/core=1 'mpirun.openmpi ./sum.openmpi'");
        String output = "OAR." + job + ".stdout";
        user.until(() ->
                !user.read(output).isEmpty() || user.job(job).get("stopTime").asLong() > 0);
        List<String> order = hostsOf(job);
        String ranks = String.join(" ", order) + "\n";
        assertThat(user.read(output)).as(user.read("OAR." + job + ".stderr")).isEqualTo(ranks);

        hosts.plug("n2", false);
        user.release();
        admin.until(() -> states().equals(List.of("Alive", "Suspected", "Alive")));
        assertThat(user.state(job)).isEqualTo("Running");
        hosts.plug("n2", true);

        admin.until(() -> states().equals(List.of("Alive", "Alive", "Alive")));
        // Open MPI warns if its child has called exec before the parent has set the process group.
        Supplier<String> errors =
                () -> user.read("OAR." + job + ".stderr").replaceAll(".*plm:rsh: Warning: setpgid.*\\n", "");
        user.until(() -> !errors.get().isEmpty() || !user.state(job).equals("Running"));
        assertThat(errors.get()).isEmpty();
        assertThat(user.reaches(job, "Terminated").get("exit_code").asInt()).isZero();
        assertThat(user.read(output)).isEqualTo(ranks + SUM);
        assertThat(user.read("prepared." + job).lines())
                .containsExactlyInAnyOrder("n1 ", "n2 ", "n3 ")
                .endsWith(order.get(0) + " ");
        assertThat(user.output("-l host=3 'oarprint host | wc -l'")).isEqualTo("3\n");
    }

    @Test
    void oarrunReachesEveryHostAndStopsThemAllWhenOneFails() {
        user.write(
                "ranks.sh",
                "#!/bin/sh\nexport LATE=set\noarrun sh -c 'echo $(hostname) $LATE >rank$RANK; [ $RANK = 2 ] || exec sleep 1000; until [ -s rank0 -a -s rank1 ]; do sleep 0.05; done; exit 7'\n");

        assertThat(user.run("oarsub --wait -l host=3/core=1 ./ranks.sh").status())
                .isEqualTo(7);
        assertThat(user.ok("cat rank0 rank1 rank2").lines()).containsExactlyInAnyOrder("n1 set", "n2 set", "n3 set");
    }

    @Test
    void sshEntersAJobFromTheLoginHostAndFindsItsVariables() {
        Needs.present(user.run("command -v ssh && test -x /usr/sbin/sshd").status() == 0, "OpenSSH");
        user.ok("mkdir -m 700 .ssh && ssh-keygen -q -t ed25519 -N '' -f key && cp key.pub .ssh/authorized_keys");
        long job = user.occupy("--export 'NOTE=a b'");

        assertThat(user.ok(
                        "ssh -F none -i key -o UserKnownHostsFile=known -o StrictHostKeyChecking=accept-new -o 'ProxyCommand oarconnect --ssh %h' job-"
                                + job + " 'echo $OAR_JOB_ID $NOTE $(hostname)'"))
                .matches(job + " a b n\\d\n");
    }

    @Test
    void mpichRunsWithNoOptionsAndTorchrunFindsItsFirstNode() {
        user.release();
        long job = user.submit(
                "--wait -l host=3/core=1 'mpirun.mpich ./sum.mpich; oarsh n3 echo \\$MASTER_ADDR \\$OAR_NODE_RANK \\$\\(id -un\\)'");

        List<String> order = hostsOf(job);
        assertThat(user.read("OAR." + job + ".stdout"))
                .isEqualTo("%s\n%s10.0.0.%d %d %s\n"
                        .formatted(
                                String.join(" ", order),
                                SUM,
                                2 + NODES.indexOf(order.get(0)),
                                order.indexOf("n3"),
                                Hosts.USER));
    }

    @Test
    void aRemoteCommandCanOpenItsStreamsByName() {
        assertThat(user.output("-l host=3 'echo typed | oarsh n3 \"cat /dev/stdin >/dev/stdout 2>/dev/stderr\"'"))
                .isEqualTo("typed\n");
    }

    @Test
    void aTerminalReachesItsNodeFromTheServersHost() throws IOException {
        try (Terminal terminal = new Terminal(admin.as(Hosts.USER), "oarsub -I -p \"host='n2'\"")) {
            terminal.shows("via the node n2.*\\$ ");
            terminal.type("echo $(hostname):$(stat -c %U $(tty)); exit\n").shows("n2:" + Hosts.USER);
            assertThat(terminal.status()).isZero();
        }
    }

    @Test
    void aTerminalOnALoginHostNeedsNoServer() throws IOException {
        long job;
        try (Terminal terminal = new Terminal(user, "oarsub -I -t cosystem -p \"host='n1'\"")) {
            job = Long.parseLong(terminal.shows("OAR_JOB_ID=(\\d+).*via the node n3.*\\$ "));
            admin.ok("kill -STOP " + server.pid());
            try {
                terminal.resize(40, 100);
                terminal.type(
                                "until [ \"$(stty size)\" = '40 100' ]; do sleep 0.05; done; echo $(hostname):$(cat $OAR_NODEFILE); exit\n")
                        .shows("n3:n1");
                assertThat(terminal.status()).isZero();
            } finally {
                admin.ok("kill -CONT " + server.pid());
            }
        }
        user.reaches(job, "Terminated");
        assertThat(user.read("prepared." + job)).isEqualTo("n3 cosystem\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"openmpi", "mpich"})
    void mpirunStartsItsRanksWithSrun(String mpi) {
        user.release();
        assertThat(user.batch("-N3", "mpirun." + mpi + " ./sum." + mpi)).matches("n\\d n\\d n\\d\n" + SUM);
    }

    @Test
    void srunKeepsEveryTaskInsideItsJobAndLeavesNothingBehind() {
        user.write("task", """
                #!/bin/sh
                setsid sleep 1000 >/dev/null 2>&1 </dev/null &
                echo $(hostname) $(id -un) $(nproc)  $! $$ >task.$SLURM_PROCID
                trap '' TERM
                while :; do sleep 0.1; done
                """);
        long job = user.sbatch("-N3 --wrap 'srun ./task'");
        user.until(() -> user.run("cat task.?").out().lines().count() == 3);
        List<String[]> tasks =
                user.ok("cat task.?").lines().map(line -> line.split(" ")).toList();
        assertThat(tasks).extracting(task -> task[0]).containsExactlyElementsOf(hostsOf(job));
        assertThat(tasks)
                .allSatisfy(task -> assertThat(List.of(task).subList(1, 3)).containsExactly(Hosts.USER, "1"));
        user.ok("scancel " + job);
        user.reaches(job, "Error");
        for (String[] task : tasks) {
            assertThat(hosts.on(task[0])
                            .run("kill -0 " + task[3] + " || kill -0 " + task[4])
                            .status())
                    .isNotZero();
        }
    }

    @Test
    void sallocOnALoginHostReachesItsNodes() {
        assertThat(user.ok("salloc -N3 sh -c 'hostname; srun hostname | sort'")).isEqualTo("login\nn1\nn2\nn3\n");
    }
}
