package dev.oarlock.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.data.Input;
import dev.oarlock.server.identity.ApiToken.Scope;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.service.ApiTokens;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.NodeStatus;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.LongStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestTest {
    private static final String JOBS = "/api/v1/jobs";

    private static Site site;
    private static Rig rig;
    private static String ann;
    private static String bob;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        site = new Site(folder, "", ClusterFile.uniform(2, 4, 2));
        rig = site.rig;
        ann = site.token("ann", Scope.WRITE);
        bob = site.token("bob", Scope.WRITE);
    }

    @AfterEach
    void deleteJobs() {
        rig.state().jobs().all().forEach(job -> rig.delete(job.id()));
        rig.advance(60);
    }

    @AfterAll
    static void stop() throws IOException {
        site.close();
    }

    private static long submit(String body) {
        return site.ask(ann, "POST", JOBS, body).expect(201).get("id").asLong();
    }

    @Test
    void theDocumentListsExactlyTheRoutesTheirParametersAndTheKeysOfAJob() {
        assertThat(site.contract.operations())
                .containsExactlyInAnyOrderElementsOf(site.web.router().routes().stream()
                        .map(route ->
                                Contract.line(route.method(), route.path(), route.parameters(), route.needsToken()))
                        .toList());
        assertThat(site.contract
                        .document()
                        .at("/components/requestBodies/Order/content/application~1json/schema/properties")
                        .fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(RestRequest.KEYS);
    }

    @Test
    void aJobIsSubmittedHeldResumedSignalledAndDeleted() {
        String job = JOBS + "/" + submit("""
                {"command": "sleep 600", "resources": "gpu=0.5,walltime=1h", "name": "a\\"<b>", "hold": true,
                 "directory": "~/runs", "environment": {"RATE": 0.1}, "notify": "[END]mail:ann@example.org"}""");
        assertThat(site.get(bob, job).get("state").asText()).isEqualTo("Hold");
        site.ask(bob, "POST", job + "/resume", "").refused(403, "belongs to ann");
        site.ask(ann, "POST", job + "/checkpoint", "").expect(409);
        site.ask(ann, "POST", job + "/resume", "").expect(200);

        JsonNode running = site.get(ann, job);
        assertThat(running.get("state").asText()).isEqualTo("Running");
        assertThat(running.get("name").asText()).isEqualTo("a\"<b>");
        assertThat(running.get("directory").asText()).isEqualTo("/home/ann/runs");
        assertThat(running.at("/assigned_gpus/0/share").asDouble()).isEqualTo(0.5);
        assertThat(running.toString()).doesNotContain("RATE");
        JobSpec stored = rig.stored(running.get("id").asLong()).spec();
        assertThat(rig.history().payload(stored).variables()).containsEntry("RATE", "0.1");
        assertThat(stored.program().notification()).isEqualTo("[END]mail:ann@example.org");
        site.ask(ann, "POST", job + "/hold", "").expect(409);
        site.ask(ann, "POST", job + "/signal", "{\"signal\": \"USR1\"}").expect(200);
        site.ask(ann, "DELETE", job, "").expect(200);
        rig.advance(20);
        assertThat(site.get(ann, job).get("reason").asText()).isEqualTo("Deleted by ann");
    }

    @Test
    void shardsMakeAnArrayWhoseJobsShareTheOtherInputs() {
        long first = submit("""
                {"command": "sleep 60", "input": {"model": "~/m"}, "shards": ["/p/b", "/p//a/"]}""");
        assertThat(rig.stored(first + 1).inputs())
                .containsExactly(new Input("MODEL", "/home/ann/m"), new Input("SHARD", "/p/a"));
        site.ask(ann, "POST", JOBS, "{\"command\": \"true\", \"input\": {\"a\": \"b\"}}")
                .refused(400, "absolute");
        site.ask(ann, "POST", JOBS, "{\"command\": \"true\", \"shards\": \"/a\", \"array\": 2}")
                .refused(400, "the shards alone");
    }

    @Test
    void aRetryWithTheSameKeyAndADryRunMakeNoJob() {
        String body = "{\"command\": \"sleep 60\", \"parameters\": [\"a\", \"b\"]}";
        JsonNode first =
                site.ask(ann, "POST", JOBS, body, "Idempotency-Key", "k").expect(201);
        assertThat(site.ask(ann, "POST", JOBS, body, "Idempotency-Key", "k").expect(201))
                .isEqualTo(first);
        assertThat(site.ask(ann, "POST", JOBS + "?dry_run", body).expect(200).get("hosts"))
                .hasSize(1);
        assertThat(rig.state().jobs().all()).extracting(JobRecord::command).containsExactly("sleep 60 a", "sleep 60 b");
    }

    @Test
    void pagesCoverEveryJobOnceFinishedOrNot() {
        long first = submit(
                "{\"command\": \"sleep 10\", \"array\": 25, \"project\": \"a&b 'c'\", \"resources\": \"core=1\"}");
        rig.advance(10);
        for (String states : List.of("all", "")) {
            List<Long> seen = new ArrayList<>();
            String path =
                    JOBS + "?limit=7&user=ann&state=" + states + "&project=" + URLEncoder.encode("a&b 'c'", UTF_8);
            while (path != null) {
                JsonNode page = site.get(bob, path);
                page.get("items").forEach(job -> seen.add(job.get("id").asLong() - first));
                path = page.get("next").textValue();
            }
            assertThat(seen)
                    .isEqualTo(LongStream.range(states.isEmpty() ? 8 : 0, 25)
                            .boxed()
                            .toList());
        }
        assertThat(site.get(bob, JOBS + "?state=terminated&array=" + first).get("items"))
                .hasSize(8);
    }

    @Test
    void theClusterShowsWhatIsAllocatedBusyPlannedAndUsed() {
        long began = rig.now();
        long first = rig.submit(Rig.job("host=2,walltime=1", "sleep 1800").project("shown"));
        long second = rig.submit("gpu=1,walltime=2", "sleep 60");
        for (int minute = 0; minute < 3; minute++) {
            rig.advance(60);
            site.measure(60, job -> 0.5);
        }
        assertThat(site.get(ann, "/api/v1/cluster").get("totals").toString())
                .contains("\"gpus\":4,\"allocated_gpus\":4.0,\"busy_gpus\":2.0,\"running\":1,\"waiting\":1");
        JsonNode nodes = site.get(ann, "/api/v1/nodes?limit=1");
        assertThat(site.get(ann, nodes.get("next").asText())
                        .at("/items/0/gpus/1/jobs/0")
                        .asLong())
                .isEqualTo(first);
        JsonNode waiting =
                site.get(ann, "/api/v1/queue?show=waiting&search=ANN").at("/items/0");
        assertThat(waiting.get("expected_at").asLong()).isEqualTo(began + 3600);
        assertThat(site.get(ann, JOBS + "/" + second).get("explanation").asText())
                .contains("" + first);
        Awaitility.await()
                .untilAsserted(() -> assertThat(
                                site.get(ann, JOBS + "/" + first + "/usage").get("busy_gpus"))
                        .hasToString("[2.0,2.0,2.0]"));
        assertThat(phases(began)).containsExactly("running 3600", "planned 7200");

        rig.advance(3600);
        assertThat(phases(began)).containsExactly("done 1800", "done 60");
        assertThat(site.get(ann, "/api/v1/usage?by=project&from=2031-03-01").get("items"))
                .anyMatch(total -> total.get("name").asText().equals("shown")
                        && total.get("gpu_hours").asDouble() == 2);
    }

    private static List<String> phases(long from) {
        return site.get(ann, "/api/v1/schedule?from=" + from)
                .get("jobs")
                .valueStream()
                .map(bar -> bar.get("phase").asText() + " "
                        + (bar.get("end").asLong() - bar.get("start").asLong()))
                .toList();
    }

    @ParameterizedTest(name = "{0} {1} {2}")
    @CsvSource(delimiter = '|', textBlock = """
            GET  | /api/v1/jobs/999999          | ''                                       | 404 | no job 999999
            GET  | /api/v1/job                  | ''                                       | 404 | openapi.json
            PUT  | /api/v1/jobs                 | ''                                       | 405 | GET or POST
            GET  | /api/v1/jobs?limit=0         | ''                                       | 400 | from 1 to 1000
            GET  | /api/v1/jobs?usr=ann         | ''                                       | 400 | user
            GET  | /api/v1/jobs?state=Runing    | ''                                       | 400 | Running
            GET  | /api/v1/usage?by=colour      | ''                                       | 400 | project
            GET  | /api/v1/schedule?from=9&to=8 | ''                                       | 400 | later
            GET  | /api/v1/schedule?from=soon   | ''                                       | 400 | soon
            POST | /api/v1/jobs                 | {"command":                              | 400 | not JSON
            POST | /api/v1/jobs                 | ''                                       | 400 | JSON object
            POST | /api/v1/jobs                 | {}                                       | 400 | no command
            POST | /api/v1/jobs                 | {"comand": "true"}                       | 400 | command
            POST | /api/v1/jobs                 | {"command": ["a", "b"]}                  | 400 | takes a text
            POST | /api/v1/jobs                 | {"command": "true", "array": -1}         | 400 | 1 or more
            POST | /api/v1/jobs                 | {"command": "true", "array": 100001}     | 413 | limit
            POST | /api/v1/jobs                 | {"command": "true", "resources": "gpu=9"} | 422 | GPU
            POST | /api/v1/jobs                 | {"command": "true", "queue": "defalt"}   | 422 | default
            """)
    void aBadRequestGetsItsCauseAndStatus(String method, String path, String body, int status, String cause) {
        site.ask(ann, method, path, body).refused(status, cause);
        assertThat(rig.state().jobs().all()).isEmpty();
    }

    @Test
    void aBodyPastTheLimitIsRefusedBeforeItIsSent() throws IOException {
        URI url = URI.create(site.web.url());
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            socket.getOutputStream()
                    .write(("POST " + JOBS + " HTTP/1.1\r\nAuthorization: Bearer " + ann
                                    + "\r\nContent-Length: 17000000\r\n\r\n")
                            .getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.1 413");
        }
    }

    @Test
    void aTokenIsNeededIsKeptHashedAndCanEnd() {
        site.ask(null, "GET", JOBS, "").refused(401, "oar token");
        site.ask("oar_wrong", "GET", JOBS, "").refused(401, "unknown");
        ApiTokens tokens = site.rig.service().tokens();
        String brief = tokens.issue(Rig.ANN, "ann", "brief", Scope.READ, 30);
        assertThat(site.get(brief, "/api/v1/me").get("user").asText()).isEqualTo("ann");
        site.ask(brief, "POST", JOBS, "{\"command\": \"true\"}").refused(403, "read-only");
        assertThat(rig.database()
                        .jdbi()
                        .withHandle(handle -> handle.select("SELECT * FROM api_token")
                                .mapToMap()
                                .list())
                        .toString())
                .doesNotContain(brief);
        rig.advance(30);
        site.ask(brief, "GET", JOBS, "").expect(401);

        String revoked = tokens.issue(Rig.ANN, "ann", "revoked", Scope.WRITE, 3600);
        long id = tokens.find(revoked).orElseThrow().id();
        assertThatThrownBy(() -> tokens.revoke(Rig.BOB, id)).hasMessageContaining("no token");
        tokens.revoke(Rig.ANN, id);
        site.ask(revoked, "GET", JOBS, "").expect(401);
        assertThatThrownBy(() -> tokens.issue(Rig.BOB, "ann", "", Scope.READ, 60))
                .hasMessageContaining("administrator");
        assertThatThrownBy(() -> tokens.issue(Rig.BOB, "bob", "", Scope.DELEGATE, 60))
                .hasMessageContaining("administrator");
    }

    @Test
    void metricsKeepUsersTextInItsLabelAndNeedATokenForIt() {
        rig.submit(Rig.job("gpu=1", "sleep 600").project("a\"} 1\nfake\\"));
        String open = site.ask(null, "GET", "/metrics", "").text();
        assertThat(open)
                .contains("oarlock_jobs{queue=\"default\",state=\"Running\"} 1.0", "oarlock_nodes{state=\"Alive\"} 2.0")
                .containsPattern("oarlock_gpu_allocated_ratio\\{.*} 1.0")
                .containsPattern("oarlock_jobs_started_total [1-9]")
                .doesNotContain("ann");
        assertThat(site.ask(bob, "GET", "/metrics", "").text())
                .contains("oarlock_user_gpus{project=\"a\\\"} 1\\nfake\\\\\",user=\"ann\"} 1.0");
        assertThat(site.get(null, "/health").get("status").asText()).isEqualTo("ok");
    }

    @Test
    void cigrisWaysOfWritingAreUnderstood() {
        String secret = site.token("cigri", Scope.DELEGATE);
        String campaign = """
{"resources": "/core=1", "command": "mkdir -p \\\\$HOME/camp\\\\`id -u\\\\`; sleep 60", "type": "idempotent,besteffort",
 "param_file": "1 a\\n#2 b\\n3 c\\n"}""";
        long array = site.ask(secret, "POST", "/oarapi/jobs", campaign, "X_REMOTE_IDENT", "bob")
                .expect(201)
                .get("id")
                .asLong();

        JsonNode jobs = site.get(secret, "/oarapi/jobs/details?array=" + array).get("items");
        assertThat(jobs.findValuesAsText("command"))
                .containsExactly(
                        "mkdir -p $HOME/camp`id -u`; sleep 60 1 a",
                        "mkdir -p $HOME/camp`id -u`; sleep 60 #2 b",
                        "mkdir -p $HOME/camp`id -u`; sleep 60 3 c");
        assertThat(jobs.at("/0/types").toString()).contains("\"idempotent\"", "\"besteffort\"");
        site.ask(
                        secret,
                        "POST",
                        "/oarapi/jobs",
                        "{\"command\": \"true\", \"type\": \"timesharing=user,*,idempotent\"}",
                        "X_REMOTE_IDENT",
                        "bob")
                .expect(201);
        site.ask(
                        secret,
                        "POST",
                        "/oarapi/jobs",
                        "{\"command\": \"echo 0 > cigri_batch_state_12\"}",
                        "X_REMOTE_IDENT",
                        "bob")
                .refused(400, "temporal_grouping");
    }

    @Test
    void cigriSeesALostNodeAsAnEventThatItKnows() {
        long job = rig.submit("core=1", "sleep 600");
        rig.declare("node1", NodeStatus.Mode.DEAD);
        rig.advance(60);
        rig.declare("node1", NodeStatus.Mode.ALIVE);

        assertThat(site.get(bob, "/oarapi/jobs/" + job).get("events").findValuesAsText("type"))
                .contains("NODE_FAILURE", "EXTERMINATE");
    }

    @Test
    void cigriRunsACampaignForItsUser() {
        String secret = site.token("cigri", Scope.DELEGATE);
        String basic = "Basic " + Base64.getEncoder().encodeToString(("cigri:" + secret).getBytes(UTF_8));
        String[] asBob = {"Authorization", basic, "X_REMOTE_IDENT", "bob"};
        String campaign = """
                {"resources": "/core=1,walltime=0:10:0", "command": "sleep 60; exit 66 #", "type": "besteffort",
                 "name": "cigri.7", "directory": "$HOME", "property": "", "project": "grid", "param_file": "1 a\\n2 b\\n3 c"}""";
        site.get(null, "/oarapi/");
        long array = site.ask(null, "POST", "/oarapi/jobs", campaign, asBob)
                .expect(201)
                .get("id")
                .asLong();

        JsonNode page = site.get(secret, "/oarapi/jobs/details?limit=2&array=" + array);
        assertThat(page.at("/items/1/command").asText()).endsWith(" 2 b");
        assertThat(page.at("/items/1/owner").asText()).isEqualTo("bob");
        assertThat(page.at("/items/1/launching_directory").asText()).isEqualTo("/home/bob");
        assertThat(page.at("/links/1/rel").asText()).isEqualTo("next");
        assertThat(site.get(secret, page.at("/links/1/href").asText()).get("items"))
                .hasSize(1);
        assertThat(site.get(secret, "/oarapi/resources/full").get("items"))
                .hasSize(8)
                .filteredOn(core -> !core.get("jobs").isEmpty())
                .hasSize(3);
        assertThat(site.get(secret, "/oarapi/stress_factor")
                        .get("GLOBAL_STRESS")
                        .isNumber())
                .isTrue();

        site.ask(null, "DELETE", "/oarapi/jobs/" + (array + 2), "", asBob).expect(202);
        rig.advance(60);
        JsonNode ended = site.get(secret, "/oarapi/jobs/details?ids=" + array + ":" + (array + 2));
        assertThat(ended.at("/items/0/exit_code").asInt() >> 8).isEqualTo(66);
        assertThat(ended.at("/items/1/events").findValuesAsText("type")).contains("FRAG_JOB_REQUEST");
        assertThat(site.get(secret, "/oarapi/jobs/" + array + "/details")
                        .get("stop_time")
                        .asLong())
                .isEqualTo(rig.now());

        site.ask(null, "POST", "/oarapi/jobs", "{\"command\": \"a\", \"resources\": \"gpu=9\"}", asBob)
                .refused(400, "GPU");
        site.ask(null, "GET", "/oarapi/media/home/bob/out?tail=5", "", asBob).refused(404, "no user's files");
        site.ask(secret, "POST", "/oarapi/jobs", campaign, "X-Remote-Ident", "root")
                .refused(403, "ordinary users");
        site.ask(ann, "POST", "/oarapi/jobs", campaign, "X-Remote-Ident", "bob").refused(403, "only for ann");
    }
}
