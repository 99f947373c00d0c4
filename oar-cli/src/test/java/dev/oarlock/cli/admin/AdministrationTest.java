package dev.oarlock.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdministrationTest extends OnSharedCluster {
    @Test
    void onlyAdministratorsChangeTheSite() {
        Shell user = shell.as("nobody");
        for (String line : List.of(
                "oarnodesetting -h node1 -d on",
                "oarproperty -a disk",
                "oarqueue -D",
                "oarnotify -d default",
                "oaradmissionrules -d 1",
                "oarremoveresource 1",
                "oar quota --gpus 1",
                "oar shares --user nobody --weight 9",
                "oar maintenance --add 2040-01-01,2040-01-02",
                "oar front 1",
                "oar audit")) {
            assertThat(user.refused(line)).as(line).contains("administrator");
        }
        assertThat(user.ok("oar queues && oar quota && oar shares && oar maintenance"))
                .contains("besteffort");
    }

    @Test
    void aNodeIsDrainedAndTakenOutOfService() {
        long running = shell.occupy("-p node1");
        shell.write("hosts", "\ufeff# rack 1\r\n\r\nNODE1 slots=8\r\n");
        try {
            shell.ok("oarnodesetting -f hosts -d on --reason 'new fans'");
            assertThat(shell.ok("oarnodes --summary")).contains("drained: new fans");
            long waiting = shell.submit("-p node1 true");
            assertThat(shell.ok("oarstat --why " + waiting)).contains("drained");
            assertThat(shell.ok("oarnodesetting -h node1 -s Absent")).isEqualTo("node1 --> Absent\n");
            assertThat(shell.state(running)).isEqualTo("Error");
            assertThat(shell.run("oarremoveresource NODE1").status()).isEqualTo(2);
            assertThat(shell.ok("oarnodes -l node1.example.org")).isEqualTo("node1\n");
            shell.ok("oarnodesetting -h node1 -s Alive -d off");
            shell.reaches(waiting, "Terminated");
        } finally {
            shell.ok("oarnodesetting -h node1 -s Alive -d off");
        }
        assertThat(shell.ok("oar audit")).containsPattern("drain node +node1 +new fans");
        assertThat(shell.run("oarnodesetting -h node1,nod2 -s Dead").status()).isEqualTo(4);
        assertThat(shell.run("oarnodesetting -h node1 -p state=Dead").status()).isEqualTo(8);
        assertThat(shell.ok("oarnodes -s node1")).doesNotContain("Dead");
    }

    @Test
    void aDrainedGpuIsGivenToNoJob() {
        shell.ok("oarnodesetting -h node3 -d on --gpu 0");
        try {
            assertThat(shell.ok("oarnodesetting -h node3 -d off 2>&1")).contains("GPU 0 stays drained");
            assertThat(shell.job(shell.occupy("-l gpu=1"))
                            .at("/assigned_gpus/0/index")
                            .asInt())
                    .isEqualTo(1);
        } finally {
            shell.ok("oarnodesetting -h node3 -d off --gpu 0");
        }
    }

    @Test
    void namesCanBeUsedAtOnceAndNotPulledFromUnderTheirUsers() {
        shell.ok("oarproperty -a disk --tokens matlab=1 --alias 'roomy=disk > 100'");
        assertThat(shell.refused("oarnodesetting -h node2 -p disk=large")).contains("is a number");
        assertThat(shell.ok("oarnodesetting --sql \"host = 'node2'\" -p disk=500"))
                .contains("8 resource(s) updated");
        long holder = shell.occupy("-p roomy -t token:matlab=1");
        assertThat(shell.job(holder).at("/assigned_network_address/0").asText()).isEqualTo("node2");
        assertThat(shell.refused("oarproperty -d disk")).contains("alias roomy");
        assertThat(shell.refused("oarproperty -d matlab")).contains("job " + holder);
        assertThat(shell.refused("oarproperty -a rack")).contains("exists");
        shell.close();
        shell.ok("oarproperty -d roomy -d matlab -r disk,scratch");
        assertThat(shell.ok("oarnodes -l --sql 'scratch = 500'; oarproperty -q -d scratch"))
                .isEqualTo("node2\n");
    }

    @Test
    void aJobIsMovedToTheFrontOfAQueueWithAQuota() {
        shell.ok("oarqueue --add narrow,3,kamelot --max-walltime 1h && oar quota --queue narrow --each-user --jobs 1");
        shell.occupy("-q narrow");
        long second = shell.submit("-q narrow 'echo second >>order'");
        long third = shell.submit("-q narrow 'echo third >>order'");
        assertThat(shell.job(second).get("reason").asText()).contains("quota");
        assertThat(shell.refused("oarsub -q narrow -l walltime=2 true")).contains("1:0:0");
        assertThat(shell.refused("oarqueue --change narrow --policy fairshair")).contains("fairshare");
        assertThat(shell.refused("oarqueue --remove narrow")).contains("is in the queue");
        shell.ok("oar front " + third);
        shell.release();
        shell.reaches(second, "Terminated");
        assertThat(shell.read("order")).isEqualTo("third\nsecond\n");
        assertThat(shell.ok("oarnotify --remove_queue narrow && oarnotify -l && oar quota"))
                .containsOnlyOnce("narrow");
    }

    @Test
    void onlyShortJobsStartBeforeMaintenance() {
        String window = shell.ok("oar maintenance --add \"$(date -d '+1 hour' '+%F %T'),2040-01-01\"")
                .split(" ", -1)[1];
        long late;
        try {
            late = shell.submit("-l walltime=2 true");
            assertThat(shell.output("-l walltime=0:10 'echo early'")).isEqualTo("early\n");
            assertThat(shell.job(late).get("reason").asText()).contains("maintenance");
        } finally {
            shell.ok("oar maintenance --remove " + window);
        }
        shell.reaches(late, "Terminated");
    }

    @Test
    void aRuleGoesThroughAFileAndBack() {
        shell.write(
                "rule",
                "\ufeffIf = name = 'banned'  # as in the ticket\r\n\r\nthen = refuse\r\nmessage = \"see ticket #7\"\r\n");
        String id = shell.ok("oaradmissionrules -n -r rule").split("[ :]", -1)[1];
        try {
            String before = shell.ok("oaradmissionrules -S");
            shell.ok("oaradmissionrules -s " + id + " -w copy && oaradmissionrules -m " + id + " -r copy");
            assertThat(shell.ok("oaradmissionrules -S")).isEqualTo(before);
            assertThat(shell.refused("oarsub -n banned true")).contains("see ticket #7");
            shell.ok("oaradmissionrules -m " + id + " -N && oarsub -n banned true");
        } finally {
            shell.ok("oaradmissionrules -d " + id);
        }
        shell.write("perl", "if ($queue_name eq 'x') {\n  die('no');\n}\n");
        assertThat(shell.refused("oaradmissionrules -n -r perl")).contains("line 1", "not code");
    }

    @Test
    void quartzSubmitsARecurringJobAtItsTime() {
        long second = Instant.now().plusSeconds(2).getEpochSecond() % 60;
        String id = shell.ok("oarsub --cron '" + second + " * * * * ?' 'echo $OAR_JOB_ID >ran'")
                .strip()
                .replace("OAR_RECURRENCE_ID=", "");
        try {
            shell.until(() -> shell.read("ran").endsWith("\n"));
            assertThat(shell.ok("oar cron")).contains(" " + shell.read("ran").strip() + " ");
        } finally {
            shell.ok("oar cron --remove " + id);
        }
    }
}
