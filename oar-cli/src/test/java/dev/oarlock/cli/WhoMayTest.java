package dev.oarlock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.oarlock.cli.harness.Installed;
import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.server.rig.Needs;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tries every command and route as every kind of caller. */
class WhoMayTest {
    /**
     * Who may, then what. RUNNING, HELD and ENDED stand for a new job of the owner's, in that state. The rows run in
     * order, since some undo others.
     */
    private static final String TABLE = """
            ANYONE GET /health
            ANYONE GET /metrics
            ANYONE GET /api/v1/openapi.json
            ANYONE GET /oarapi
            READER GET /api/v1/jobs
            READER GET /api/v1/jobs/RUNNING
            READER GET /api/v1/jobs/RUNNING/usage
            READER GET /api/v1/queue
            READER GET /api/v1/cluster
            READER GET /api/v1/nodes
            READER GET /api/v1/schedule
            READER GET /api/v1/usage
            READER GET /api/v1/me
            READER GET /api/v1/me/work
            READER GET /api/v1/me/share
            READER GET /oarapi/jobs/details
            READER GET /oarapi/jobs/RUNNING
            READER GET /oarapi/jobs/RUNNING/details
            READER GET /oarapi/resources/full
            READER GET /oarapi/stress_factor
            READER GET /oarapi/media/file
            USER DELETE /oarapi/media/file
            USER POST /api/v1/jobs {"command":"true","hold":true}
            USER POST /oarapi/jobs {"command":"true","hold":true}
            OWNER_OR_ADMINISTRATOR DELETE /api/v1/jobs/HELD
            OWNER_OR_ADMINISTRATOR DELETE /oarapi/jobs/HELD
            OWNER_OR_ADMINISTRATOR POST /api/v1/jobs/HELD/hold
            OWNER_OR_ADMINISTRATOR POST /api/v1/jobs/HELD/resume
            OWNER_OR_ADMINISTRATOR POST /api/v1/jobs/RUNNING/checkpoint
            OWNER_OR_ADMINISTRATOR POST /api/v1/jobs/RUNNING/signal {"signal":"CONT"}
            READER oarstat -fj RUNNING
            READER oarnodes --summary
            READER oarhistory --no-jobs
            READER oaraccounting
            READER oar queues
            READER oar cron
            READER oar shares
            READER oar quota
            READER oar budget
            READER oar report
            ADMINISTRATOR oar site export
            READER oar maintenance
            READER oar model
            READER oar shadow
            READER oar top --once
            READER oar web
            READER oar token
            READER squeue -j RUNNING
            READER sacct -j ENDED
            READER sinfo
            READER scontrol show job HELD
            READER sacctmgr list user
            READER sshare -o Account
            USER sbatch --hold --wrap true
            USER srun true
            USER salloc true
            OWNER srun --jobid RUNNING true
            OWNER srun --step-ended RUNNING 0 0 0
            OWNER_OR_ADMINISTRATOR scancel HELD
            OWNER_OR_ADMINISTRATOR scancel -s CONT RUNNING
            OWNER_OR_ADMINISTRATOR scontrol release HELD
            OWNER_OR_ADMINISTRATOR scontrol hold HELD
            OWNER_OR_ADMINISTRATOR scontrol requeue ENDED
            OWNER_OR_ADMINISTRATOR scontrol update JobId=HELD TimeLimit=5
            OWNER_OR_ADMINISTRATOR scontrol update JobId=RUNNING TimeLimit=+5
            OWNER_OR_ADMINISTRATOR scontrol update JobId=HELD Comment=mine
            USER oarsub --hold true
            OWNER oarsub --resubmit ENDED
            OWNER OAR_JOB_ID=RUNNING oarrun true
            OWNER oarsub -C RUNNING
            OWNER oarconnect RUNNING true
            OWNER oarstat --follow ENDED
            OWNER OAR_JOB_ID=RUNNING oarsh node1 true
            OWNER OAR_JOB_ID=RUNNING oarcp node1:file .
            OWNER_OR_ADMINISTRATOR oardel HELD
            OWNER_OR_ADMINISTRATOR oardel -s CONT RUNNING
            OWNER_OR_ADMINISTRATOR oardel -c RUNNING
            OWNER_OR_ADMINISTRATOR oarhold HELD
            OWNER_OR_ADMINISTRATOR oarresume HELD
            OWNER_OR_ADMINISTRATOR oaralter HELD -l core=2
            OWNER_OR_ADMINISTRATOR oarwalltime RUNNING +1m
            OWNER_OR_ADMINISTRATOR oar requeue RUNNING
            ADMINISTRATOR oarhold -r RUNNING
            ADMINISTRATOR oardel -b RUNNING
            ADMINISTRATOR oardel --force-terminate-finishing-job RUNNING
            ADMINISTRATOR oar front HELD
            ADMINISTRATOR oarqueue --add short
            ADMINISTRATOR oarnotify --remove short
            ADMINISTRATOR oarproperty -c -a shelf
            ADMINISTRATOR oarnodesetting -h node2 -s Dead
            ADMINISTRATOR oarremoveresource node2
            ADMINISTRATOR oaradmissionrules -n --if 'gpus > 9' --then refuse
            ADMINISTRATOR oaraccounting --reinitialize
            ADMINISTRATOR oarsql 'SELECT 1'
            ADMINISTRATOR oar shares --user bin --weight 2
            ADMINISTRATOR oar quota --each-user --gpus 4
            ADMINISTRATOR oar maintenance --add '2091-03-07 08:00,12:00'
            ADMINISTRATOR oar model site --remove
            ADMINISTRATOR oar shadow default easy
            ADMINISTRATOR oar audit
            ADMINISTRATOR oar token --user sys
            ADMINISTRATOR oar token --delegate
            ADMINISTRATOR oar join-token
            ADMINISTRATOR oar agents
            ADMINISTRATOR oar revoke --tokens
            ADMINISTRATOR oar import no-such.conf
            ADMINISTRATOR oar strays
            ADMINISTRATOR oar backup
            """;

    /** These run with the caller's own rights, and the file system decides. */
    private static final Set<String> LOCAL = Set.of(
            "oar",
            "oar up",
            "oar down",
            "oar demo",
            "oar doctor",
            "oar selftest",
            "oar server",
            "oar agent",
            "oar shell",
            "oar completion",
            "oar restore",
            "oar move-db",
            "oarprint",
            "oarsplit");

    private static final Pattern DENIAL = Pattern.compile(
            "administrator|belongs to|only its owner|takes commands only|(?i)no server|root may not|you have no running job");

    private enum Caller {
        /** No token, or a command on a host that has not joined. */
        NO_CREDENTIAL,
        /** A compute host that runs none of the owner's jobs speaks in their name, or shows its join token to REST. */
        AGENT,
        /** Root on a login host, or a read-only token. */
        ONLOOKER,
        ANOTHER_USER,
        OWNER,
        ADMINISTRATOR
    }

    private enum Right {
        ANYONE(Caller.values()),
        READER(Caller.ONLOOKER, Caller.ANOTHER_USER, Caller.OWNER, Caller.ADMINISTRATOR),
        USER(Caller.ANOTHER_USER, Caller.OWNER, Caller.ADMINISTRATOR),
        OWNER(Caller.OWNER),
        OWNER_OR_ADMINISTRATOR(Caller.OWNER, Caller.ADMINISTRATOR),
        ADMINISTRATOR(Caller.ADMINISTRATOR);

        @SuppressWarnings("ImmutableEnumChecker")
        final Set<Caller> holders;

        Right(Caller... holders) {
            this.holders = Set.of(holders);
        }
    }

    private record Answer(boolean denied, String text) {}

    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final Map<Caller, Shell> SHELLS = new EnumMap<>(Caller.class);
    private static final Map<Caller, String> TOKENS = new EnumMap<>(Caller.class);
    private static final List<Process> AGENTS = new ArrayList<>();
    private static LiveCluster cluster;
    private static Shell root;
    private static String web;

    @BeforeAll
    static void start() throws IOException {
        Needs.present(System.getProperty("user.name").equals("root"), "root");
        cluster = new LiveCluster().up("--nodes 2 --cores 64");
        root = cluster.shell();
        web = root.ok("oar web --url").strip();
        SHELLS.put(Caller.NO_CREDENTIAL, Shell.of(Installed.folder("stranger")).as("daemon"));
        SHELLS.put(Caller.AGENT, join("compute", "", "--cluster idle.csv").as("daemon"));
        SHELLS.put(Caller.ONLOOKER, join("login", "--login", ""));
        SHELLS.put(Caller.ANOTHER_USER, root.as("bin"));
        SHELLS.put(Caller.OWNER, root.as("daemon"));
        SHELLS.put(Caller.ADMINISTRATOR, root);
        root.until(() -> SHELLS.get(Caller.AGENT).run("oarstat").err().contains("takes commands only"));
        root.until(() -> SHELLS.get(Caller.ONLOOKER).run("oarstat").status() == 0);
        TOKENS.put(Caller.AGENT, root.ok("oar join-token"));
        TOKENS.put(Caller.ONLOOKER, root.ok("oar token --read-only"));
        Stream.of(Caller.ANOTHER_USER, Caller.OWNER, Caller.ADMINISTRATOR)
                .forEach(caller -> TOKENS.put(caller, SHELLS.get(caller).ok("oar token")));
    }

    private static Shell join(String name, String terms, String options) throws IOException {
        Path directory = Installed.folder(name).resolve("state");
        Shell host = Shell.of(directory);
        host.write("idle.csv", "name,cpus,cores,memory_mb,gpus,gpu_model\nidle,1,1,1024,0,\n");
        AGENTS.add(host.process("exec oar agent --listen 127.0.0.1:0 --name %s %s --join %s >log 2>&1"
                        .formatted(
                                name,
                                options,
                                root.ok("oar join-token " + terms).strip()))
                .start());
        return host;
    }

    @AfterAll
    static void stop() {
        AGENTS.forEach(agent -> agent.destroyForcibly().onExit().join());
        if (cluster != null) {
            cluster.close();
        }
    }

    static Stream<String> rows() {
        return TABLE.lines();
    }

    @ParameterizedTest
    @MethodSource("rows")
    void onlyThoseWithTheRightMay(String row) {
        Right right = Right.valueOf(row.substring(0, row.indexOf(' ')));
        String action = row.substring(row.indexOf(' ') + 1);
        String line = withNewJob(action);
        for (Caller caller : Caller.values()) {
            boolean may = right.holders.contains(caller);
            String before = may ? "" : changes();
            Answer answer = line.matches("[A-Z]+ /.*") ? request(caller, line) : type(caller, line);
            assertThat(answer.denied()).as("%s: %s", caller, answer.text()).isEqualTo(!may);
            if (!may) {
                assertThat(changes()).as("what %s changed", caller).isEqualTo(before);
            } else if (right == Right.OWNER_OR_ADMINISTRATOR) {
                line = withNewJob(action);
            }
        }
    }

    /** They start no process, since the owner's account has no shell. */
    private static String withNewJob(String action) {
        Shell owner = SHELLS.get(Caller.OWNER);
        if (action.contains("RUNNING")) {
            long id = owner.submit("-t noop -p \"host = 'node1'\" true");
            owner.reaches(id, "Running");
            return action.replace("RUNNING", Long.toString(id));
        }
        if (!action.matches(".*(HELD|ENDED).*")) {
            return action;
        }
        long id = owner.submit("--hold -t postpone=2091-01-01 true");
        if (action.contains("ENDED")) {
            owner.ok("oardel " + id);
        }
        return action.replaceAll("HELD|ENDED", Long.toString(id));
    }

    private static String changes() {
        return root.ok("oarsql 'SELECT COUNT(*) FROM job_event'; oar audit");
    }

    private static Answer type(Caller caller, String line) {
        Shell.Result result = SHELLS.get(caller).run(line);
        return new Answer(
                result.status() != 0
                        && DENIAL.matcher(result.out() + result.err()).find(),
                result.toString());
    }

    private static Answer request(Caller caller, String line) {
        String[] words = (line + " ").split(" ", -1);
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(web + words[1]))
                .method(words[0], HttpRequest.BodyPublishers.ofString(words[2]));
        // A wrong token is refused even where none is needed.
        if (TOKENS.containsKey(caller) && !(caller == Caller.AGENT && TABLE.contains("ANYONE " + line + "\n"))) {
            request.header("Authorization", "Bearer " + TOKENS.get(caller).strip());
        }
        HttpResponse<String> reply = HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        assertThat(reply.statusCode()).as(reply.body()).isLessThan(500);
        return new Answer(reply.statusCode() == 401 || reply.statusCode() == 403, reply.body());
    }

    @Test
    void theTableHasEveryCommandAndRoute() throws IOException {
        assertThat(ReferenceTest.help().keySet())
                .filteredOn(command -> !LOCAL.contains(command))
                .allSatisfy(command -> assertThat(TABLE).containsPattern(" " + command + "\\s"));
        String routes = TABLE.replaceAll("RUNNING|HELD", "{id}").replace("/file", "/{path}");
        new ObjectMapper()
                .readTree(request(Caller.NO_CREDENTIAL, "GET /api/v1/openapi.json")
                        .text())
                .required("paths")
                .properties()
                .forEach(path -> Stream.of("get", "post", "put", "patch", "delete")
                        .filter(path.getValue()::has)
                        .forEach(method -> assertThat(routes)
                                .containsPattern(
                                        Pattern.quote(method.toUpperCase(Locale.ROOT) + " " + path.getKey()) + "\\s")));
    }
}
