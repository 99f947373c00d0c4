package dev.oarlock.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.Installed;
import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.server.rig.Backend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The example site file, with real users. The server and the agent see copies of /etc/group and /etc/passwd, with the lab's groups and with shells. */
class SharedLabTest {
    private static final String NODES = """
name,cpus,cores,memory_mb,gpus,gpu_model
node1,1,8,8192,4,A100
node2,1,8,8192,2,V100
node3,1,8,8192,2,V100
node4,1,8,8192,4,V100
""";

    @ParameterizedTest
    @EnumSource(Backend.class)
    void theExampleGovernsALab(Backend backend) throws IOException {
        try (LiveCluster cluster = new LiveCluster().configure(backend.setting())) {
            Shell admin = cluster.shell();
            Shell vision = admin.as("daemon");
            Shell speech = admin.as("bin");
            Shell student = admin.as("nobody");
            admin.write("nodes.csv", NODES);
            admin.write(
                    "group",
                    Files.readString(Path.of("/etc/group"))
                            + "vision:x:61001:daemon\nspeech:x:61002:bin\nstudents:x:61003:nobody\n");
            admin.write("passwd", Files.readString(Path.of("/etc/passwd")).replace("/usr/sbin/nologin", "/bin/sh"));
            admin.ok("mkdir slow && mkfifo directory");
            admin.write("slow/id", """
#!/bin/sh
cd "$(dirname "$0")/.."
case $* in *' sys') touch asked; read -r _ <directory; exit 1 ;; esac
exec /usr/bin/id "$@"
""");
            admin.ok(
                    "PATH=$PWD/slow:$PATH unshare -m sh -c 'mount --bind group /etc/group && mount --bind passwd /etc/passwd && oar up --port 0 --cluster nodes.csv'");
            admin.write(
                    "site.yaml",
                    Files.readString(Installed.CHECKOUT.resolve("etc/site.yaml"))
                            .replace("gpu_hours: 2000", "gpu_hours: 1")
                            .replace("gpu_hours: 100", "gpu_hours: 1"));
            assertThat(admin.run("oar site diff site.yaml").status()).isEqualTo(1);
            assertThat(admin.run("oar site apply site.yaml"))
                    .returns(0, Shell.Result::status)
                    .returns("", Shell.Result::err);
            admin.ok("oar site diff site.yaml && oar site export | oar site diff -");
            assertThat(admin.ok("oar audit")).contains("apply site file", "owned_by: vision");

            projectsAreForTheirMembers(vision, student);
            budgetsBind(speech, student);
            ownedNodesAreLent(vision, speech);
            argumentsArePrivate(backend, admin, vision, speech);
            aSlowDirectoryStallsNobodyElse(admin, vision);
            assertThat(admin.ok("oar report --csv"))
                    .startsWith("month,time_zone,table,name,")
                    .contains(",UTC,projects,vision,", ",1 GPU-hour a month,");
            assertThat(speech.ok("oar report")).contains("in the time zone UTC", "Held, by GPU model");
        }
    }

    private static void projectsAreForTheirMembers(Shell vision, Shell student) {
        assertThat(vision.job(vision.submit("--wait -l core=1 true"))
                        .get("project")
                        .asText())
                .isEqualTo("vision");
        assertThat(vision.refused("oarsub --project visoin true")).contains("did you mean vision?");
        assertThat(student.refused("oarsub --project ' Vision' true")).contains("not a member");
        assertThat(student.refused("oarsub -q long true")).contains("only for the group staff");
        assertThat(student.run("oarsub --dry-run -l core=1,walltime=30h true").err())
                .contains("a student's job lasts a day");
        assertThat(student.run("oarsub --dry-run -l gpu=2 true").err()).contains("each user of group students");
        assertThat(student.ok("sacctmgr -n list user")).isEqualTo("teaching\n");
    }

    private static void budgetsBind(Shell speech, Shell student) {
        long paid = speech.occupy("-l gpu=1,walltime=0:20");
        long borrowing = speech.occupy("-l gpu=1,walltime=2h");
        assertThat(speech.job(borrowing).get("reason").asText()).contains("best effort");
        assertThat(speech.ok("oar budget")).contains("project speech", "1 GPU-hour a month", "best effort");
        long running = student.occupy("-l gpu=0.5,walltime=2h");
        long waiting = student.submit("-l gpu=0.5,walltime=1h true");
        assertThat(student.ok("oarstat --why " + waiting)).contains("budget of user nobody", "so it waits");
        student.ok("oardel " + running);
        student.reaches(waiting, "Terminated");
        speech.ok("oardel " + paid + " " + borrowing);
    }

    private static void ownedNodesAreLent(Shell vision, Shell speech) {
        assertThat(speech.refused("oarsub -p upstairs -l gpu=1 true")).contains("another project owns");
        long borrower = speech.occupy("-t besteffort -p upstairs -l gpu=1");
        long own = vision.occupy("-l gpu=4");
        long beyond = vision.occupy("-l gpu=1,walltime=0:20");
        assertThat(vision.job(own).get("assigned_network_address").get(0).asText())
                .isEqualTo("node4");
        assertThat(speech.reaches(borrower, "Error").get("reason").asText()).containsIgnoringCase("preempted");
        vision.ok("oardel " + own + " " + beyond);
    }

    private static void argumentsArePrivate(Backend backend, Shell admin, Shell owner, Shell other) {
        long id = owner.submit("--hold --notify 'exec:/bin/true SECRET' 'KEY=SECRET ./train --api-key SECRET'");
        owner.write("sweep", "SECRET\n");
        owner.ok(
                "oarsub --hold --array-param-file sweep ./sweep.sh && oarsub --cron '0 0 1 1 *' './nightly SECRET' && sbatch --hold --wrap 'KEY=SECRET ./train SECRET'");
        String get = "curl -sf -H \"Authorization: Bearer $(oar token)\" "
                + admin.ok("cat \"$OAR_DIR/web.url\"").strip();
        List<String> ways = new ArrayList<>(
                List.of("oarstat -f", "oarstat -J", "oar cron", get + "/api/v1/jobs", get + "/oarapi/jobs/details"));
        if (backend == Backend.MARIADB) {
            ways.add("oarsql 'SELECT * FROM jobs'");
        }
        for (String way : ways) {
            assertThat(other.ok(way)).as(way).doesNotContain("SECRET").containsAnyOf("./train", "./nightly");
            assertThat(owner.ok(way)).as(way).contains("SECRET");
            assertThat(admin.ok(way)).as(way).contains("SECRET");
        }
        assertThat(other.ok(
                        "squeue -o '%j %o'; scontrol show job; sacct -a -P; oar top --once; oarhistory; oarstat -e -j "
                                + id))
                .doesNotContain("SECRET");
        String guess = "oarstat --sql \"command LIKE '%SECRET%' OR notify LIKE '%SECRET%'\"";
        assertThat(other.ok(guess)).isEmpty();
        assertThat(owner.ok(guess)).contains(Long.toString(id));
        Stream.of("command FROM spec", "notification FROM spec", "parameters FROM job", "* FROM query_reader")
                .forEach(query -> other.refused("oarsql 'SELECT " + query + "'"));
        long reserved = owner.submit("-r '2099-01-01 10:00' -l core=1");
        owner.ok("oardel " + reserved);
        assertThat(admin.ok("oarsql --csv 'SELECT start_time FROM jobs WHERE job_id = " + reserved + "'"))
                .isEqualTo("start_time\n0\n");
    }

    private static void aSlowDirectoryStallsNobodyElse(Shell admin, Shell known) {
        CompletableFuture<String> stuck =
                CompletableFuture.supplyAsync(() -> admin.as("sys").refused("oarsub true"));
        admin.until(() -> Files.exists(admin.folder().resolve("asked")));
        known.submit("--wait -l core=1 true");
        assertThat(stuck).isNotDone();
        admin.ok("echo > directory");
        assertThat(stuck.join()).contains("cannot tell which Unix groups sys is in");
    }
}
