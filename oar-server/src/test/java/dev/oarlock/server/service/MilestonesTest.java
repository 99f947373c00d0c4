package dev.oarlock.server.service;

import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.server.admin.AdmissionRules;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.store.accounting.RollUp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that wait for a start, a failure or their namesakes, that have no time limit, or that come back after their end. */
class MilestonesTest {
    private Rig rig;

    @BeforeEach
    void start(@TempDir Path folder) {
        rig = Rig.of(folder, 1, 4, 2);
    }

    @AfterEach
    void stop() throws IOException {
        rig.close();
    }

    private long after(Dependency.Milestone milestone, long parent) {
        return rig.submit(job("core=1", "true").dependencies(Dependency.on(milestone, List.of(parent))));
    }

    @Test
    void aJobThatWaitsForAFailureRunsOnlyAfterOne() {
        long sound = rig.submit(job("core=1", "sleep 5").array(Rig.array(2)));
        long broken = rig.submit(job("core=1", "sleep 9").array(Rig.array(2)));
        long needless = after(Dependency.Milestone.FAILURE, sound);
        long rescue = after(Dependency.Milestone.FAILURE, broken);
        rig.delete(broken);
        rig.live(6);
        assertThat(List.of(rig.state(needless), rig.state(rescue))).containsExactly(JobState.ERROR, JobState.WAITING);
        rig.live(9);
        assertThat(rig.state(rescue)).isEqualTo(JobState.TERMINATED);
        assertThat(rig.stored(after(Dependency.Milestone.FAILURE, sound))
                        .requireEnding()
                        .message())
                .contains("to fail");
    }

    @Test
    void aJobThatWaitsForAStartRunsBesideItsParentOnceAllOfThatHasLeftTheQueue() {
        long parents = rig.submit(job("core=1", "sleep 99").array(Rig.array(3)).held(true));
        long child = after(Dependency.Milestone.START, parents);
        rig.get(rig.service().control().resume(Rig.ANN, List.of(parents, parents + 1)));
        rig.live(2);
        assertThat(rig.state(child)).isEqualTo(JobState.WAITING);
        rig.delete(parents + 2);
        rig.live(2);
        assertThat(List.of(rig.state(parents), rig.state(child)))
                .containsExactly(JobState.RUNNING, JobState.TERMINATED);
    }

    @Test
    void aSingletonWaitsForAllItsOwnersNamesakes() {
        long first = rig.submit(job("core=1", "sleep 9").name("train"));
        rig.submit(Rig.BOB, job("core=1", "sleep 99").name("train"));
        long second = rig.submit(job("core=1", "true").name("train").singleton(true));
        long third = rig.submit(job("core=1", "true").name("train").singleton(true));
        rig.delete(second);
        rig.live(2);
        assertThat(List.of(rig.state(first), rig.state(third))).containsExactly(JobState.RUNNING, JobState.WAITING);
        rig.live(10);
        assertThat(rig.state(third)).isEqualTo(JobState.TERMINATED);
    }

    @Test
    void anUntimedJobGetsTheLongestThatRulesAndQuotasAllow() {
        assertThat(untimed("core=1")).isEqualTo(Walltime.UNLIMITED);
        rig.change(tx -> tx.put(tx.state()
                .rules()
                .withQuotas(List.of(
                        new Quota(1, Scope.EACH, Scope.ALL, Scope.ALL, Quota.NONE, Quota.NONE, Quota.NONE, 10)))));
        assertThat(untimed("gpu=2")).isEqualTo(5 * 3600);
        rig.get(rig.administration()
                .admission()
                .add(new AdmissionRules.RuleEdit(
                        Optional.of(1),
                        Optional.empty(),
                        Optional.of("hours > 30"),
                        Optional.of("refuse"),
                        Optional.of("too long"))));
        assertThat(untimed("core=1")).isEqualTo(30 * 3600);
        assertThat(rig.notices).isEmpty();
    }

    private long untimed(String request) {
        return rig.stored(rig.submit(job(request, "true").untimed(true).held(true)))
                .walltime();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachRunOfAJobThatIsRequeuedAfterItsEndIsCountedOnce(boolean summedBetween) {
        long id = rig.submit(job("core=1", "sleep 10"));
        for (int run = 1; run < 3; run++) {
            rig.live(12);
            assertThat(rig.get(rig.service().control().requeue(Rig.ANN, List.of(id)))
                            .get(0)
                            .refusal())
                    .isEmpty();
            if (summedBetween) {
                assertThat(totals()).isEqualTo("1 " + 10 * run);
            }
        }
        rig.live(12);
        assertThat(rig.stored(id).standing().restarts()).isEqualTo(2);
        assertThat(totals()).isEqualTo("1 30");
    }

    private String totals() {
        new RollUp(rig.database(), ZoneOffset.UTC, rig::state).addHeld();
        return rig.database()
                .jdbi()
                .withHandle(handle -> handle.select(
                                "SELECT CONCAT(SUM(jobs), ' ', SUM(core_seconds)) FROM usage_total WHERE whole_month")
                        .mapTo(String.class)
                        .one());
    }
}
