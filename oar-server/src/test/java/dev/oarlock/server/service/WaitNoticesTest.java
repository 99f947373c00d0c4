package dev.oarlock.server.service;

import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a submitter is told of a job that will not do what they expect. */
class WaitNoticesTest {
    private Rig rig;

    @BeforeEach
    void open(@TempDir Path folder) {
        rig = Rig.of(folder, 2, 4, 0);
    }

    @AfterEach
    void close() throws IOException {
        rig.close();
    }

    @Test
    void anInnerJobThatOutgrowsItsContainer() {
        String inner = "inner=" + rig.submit("host=1,walltime=1", "sleep 3000", "container");
        assertThat(rig.state(rig.submit("core=4,walltime=0:10", "sleep 100", inner)))
                .isEqualTo(JobState.RUNNING);
        rig.submit("core=4,walltime=0:10", "true", inner);
        assertThat(rig.notices).isEmpty();

        rig.submit("core=1", "true", inner);
        rig.submit("core=5,walltime=0:10", "true", inner);
        assertThat(rig.notices)
                .satisfiesExactly(
                        notice -> assertThat(notice).contains("is 2:0:0", "only 1:0:0 left"),
                        notice -> assertThat(notice).contains("resources of its container"));
    }

    @Test
    void aCheckpointThatWouldComeAtTheStart() {
        JobProgram program = Rig.program("true").checkpointSeconds(600L).build();
        rig.submit(job("core=1,walltime=0:11", program));
        assertThat(rig.notices).isEmpty();
        rig.submit(job("core=1,walltime=0:10", program));
        assertThat(rig.notices).singleElement().asString().contains("as the job starts");
    }

    @Test
    void aBestEffortJobThatNamesAnotherQueue() {
        List<String> types = List.of("besteffort");
        assertThatThrownBy(() -> rig.submit(job("core=1", "true").types(types).queue("nosuch")))
                .hasMessageContaining("there is no queue");
        rig.submit(job("core=1", "true").types(types).queue("default"));
        assertThat(rig.notices).singleElement().asString().contains("not to default");
    }

    @Test
    void aConditionThatNoHostMeets() {
        assertThatThrownBy(() -> rig.submit("{core_count=99}/core=1", "true"))
                .hasMessageContaining("Change that condition, or leave it out");
    }
}
