package dev.oarlock.sim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How each user fared, in small contests on one node of four cores, under a policy that ignores who asks. */
class UsersTest {
    private static final String SITE = """
            {"oarlock_history":1,"setup":{"nodes":[{"name":"n","cores_per_socket":[4],"memory_mb":4096,"gpus":[],\
            "properties":{}}],"tokens":{},"hold_back":{},"queues":[],\
            "quotas":[{"id":1,"user":"barred","project":"*","queue":"*","jobs":0,"cores":-1,"gpus":-1,"gpu_hours":-1}],\
            "fair_share":{"half_life":60,"project_weight":0.5,"ageing":90,"depth":10,\
            "weights":{"users":{"triple":3},"projects":{"grant":3}}}}}""";

    @TempDir
    Path folder;

    private final List<String> lines = new ArrayList<>(List.of(SITE));

    /** Jobs of 100 seconds. */
    private void submit(int count, String user, int at, int cores, String moreKeys) {
        for (int job = 0; job < count; job++) {
            lines.add("""
                    {"id":%d,"user":"%s","submit":%d,"run":100,"request":"/core=%d,walltime=0:0:100"%s}\
                    """.formatted(lines.size(), user, at, cores, moreKeys));
        }
    }

    private Oarsim run(String command, Object... more) throws IOException {
        Path trace = Files.write(folder.resolve("jobs.jsonl"), lines);
        return Oarsim.run(command + " --policy easy --trace " + trace, more);
    }

    /** Each user, with jobs, mean wait, longest wait, share received, share due and time owed. */
    private List<String> users() throws IOException {
        List<String> users = new ArrayList<>();
        for (JsonNode user : run("replay --json").json().get("per_user")) {
            List<String> cells = new ArrayList<>();
            user.forEach(cell -> cells.add(cell.asText()));
            users.add(String.join(" ", cells));
        }
        return users;
    }

    @Test
    void aNewcomerBehindASweepIsOwedTheWholeWaitAndDueNoMoreThanAsked() throws IOException {
        submit(40, "sweeper", 0, 1, "");
        submit(1, "new", 100, 1, "");
        assertThat(users()).containsExactly("new 1 900.0 900 0.0 0.25 900", "sweeper 40 450.0 900 1.0 0.777778 0");
        JsonNode json = run("replay --json").json();
        assertThat(json.get("mean_user_wait").asDouble()).isEqualTo(675);
        assertThat(json.get("max_time_owed").asInt()).isEqualTo(900);
        assertThat(json.has("fairness")).isTrue();
        assertThat(run("replay").output())
                .containsPattern("Most time owed to a user +15m 00s")
                .containsPattern("Time owed\nnew +1 +15m 00s +15m 00s +0.0% +25.0% +15m 00s\nsweeper")
                .doesNotContain("Fairness");
    }

    @Test
    void aWeightOfThreeIsDueThreeQuarters() throws IOException {
        for (int round = 0; round < 10; round++) {
            submit(1, "triple", 0, 2, "");
            submit(1, "single", 0, 2, "");
        }
        assertThat(users()).containsExactly("triple 10 450.0 900 0.5 0.75 300", "single 10 450.0 900 0.5 0.25 0");
    }

    @Test
    void theWeightsOfAUserAndAProjectMultiply() throws IOException {
        submit(1, "single", 0, 4, "");
        submit(1, "triple", 0, 4, ",\"project\":\"grant\"");
        assertThat(users()).startsWith("triple 1 100.0 100 0.0 0.9 100");
    }

    @Test
    void workInTwoProjectsIsDueOneShare() throws IOException {
        submit(2, "first", 0, 2, "");
        submit(1, "spread", 0, 2, ",\"project\":\"a\"");
        submit(1, "spread", 0, 2, ",\"project\":\"b\"");
        assertThat(users()).startsWith("spread 2 100.0 100 0.0 0.5 100");
    }

    @Test
    void bestEffortJobsAreDueNothing() throws IOException {
        submit(1, "first", 0, 4, "");
        submit(1, "idle", 0, 4, ",\"best_effort\":true");
        assertThat(users()).contains("idle 1 100.0 100 0.0 0.0 0");
    }

    @Test
    void nothingIsOwedForAWaitOfTheUsersOwnMaking() throws IOException {
        submit(1, "chain", 0, 1, "");
        submit(1, "chain", 0, 1, ",\"after\":[1]");
        submit(3, "capped", 0, 1, ",\"array\":3,\"array_cap\":1");
        assertThat(users()).containsExactly("capped 3 100.0 200 0.0 0.0 0", "chain 2 50.0 100 0.0 0.0 0");
    }

    @Test
    void aJobThatNeverStartsIsDueWhatItAskedFor() throws IOException {
        submit(1, "first", 0, 4, "");
        submit(1, "barred", 0, 1, "");
        assertThat(users()).startsWith("barred 1 100.0 100 0.0 0.25 100");
    }

    @Test
    void theTableIsBoundedAndNamesStayText() throws IOException {
        IntStream.range(0, 12).forEach(user -> submit(1, "u" + user, 0, 4, ""));
        submit(1, "=1+1\\n\\u001b[2J", 0, 4, "");
        Path csv = folder.resolve("users.csv");
        assertThat(run("compare --policy fifo", "--per-user", csv).output())
                .contains("The 3 worst served of 13 users", "\nfifo\n  =1+1  [2J ", "\n  u10 ")
                .doesNotContain("u9", "\u001b");
        assertThat(csv)
                .content()
                .startsWith("policy,placement,what_if,user,jobs,mean_wait,max_wait,share_received,share_due,time_owed")
                .contains("\"'=1+1\n", "\neasy,,,u1,1,100.0000,100,0.000000,0.076923,100\n");
    }
}
