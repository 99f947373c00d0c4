package dev.oarlock.server.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.replay.Replay;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.QueueRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The controller runs a workload under a fake clock, and the simulator's loop replays the history that it left. */
class ReplayEqualityTest {
    private static final int JOBS = 60;
    private static final List<String> REQUESTS =
            List.of("core=1", "core=3", "gpu=1", "gpu=0.5", "host=1/gpu=2", "host=1", "core=12", "host=2");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"easy, 7", "fairshare, 8", "dqn, 9"})
    void everyJobStartsAtTheSameSecondOnTheSameHosts(String policy, long seed) throws IOException {
        try (Rig rig = Rig.of(folder, 3, 8, 2)) {
            rig.change(tx ->
                    tx.put(tx.state().rules().withQueues(List.of(new QueueRow("default", 2, policy, "", true, null)))));
            Random random = new Random(seed);
            for (int job = 0; job < JOBS; job++) {
                int run = 50 + random.nextInt(9000);
                // One job in six meets its walltime.
                int walltime = job % 6 == 0 ? run / 2 : run + random.nextInt(9000);
                String request = REQUESTS.get(random.nextInt(REQUESTS.size())) + ",walltime=0:0:" + walltime;
                rig.submit(random.nextBoolean() ? Rig.ANN : Rig.BOB, Rig.job(request, "sleep " + run));
                rig.advance(1 + random.nextInt(1500));
            }
            rig.advance(JOBS * 9000L);

            ReplayHistory past = rig.service().pastWork();
            List<TraceJob> jobs = past.submissions(0, Long.MAX_VALUE);
            Schedule replayed = new Replay(past.setup(), rig.service().policies(), 0, jobs, Replay.Observer.NONE).run();

            assertThat(jobs).hasSize(JOBS);
            assertThat(jobs).filteredOn(job -> job.recordedWait() > 0).hasSizeGreaterThan(JOBS / 3);
            for (int rank = 0; rank < JOBS; rank++) {
                long id = jobs.get(rank).job().id();
                assertThat(replayed.start(rank) + " " + replayed.hosts(rank))
                        .as("job %d", id)
                        .isEqualTo(rig.stored(id).startTime() + " " + rig.hostsOf(id));
            }
        }
    }
}
