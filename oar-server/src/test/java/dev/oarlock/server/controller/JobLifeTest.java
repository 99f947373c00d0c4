package dev.oarlock.server.controller;

import static dev.oarlock.core.job.JobState.ERROR;
import static dev.oarlock.core.job.JobState.FINISHING;
import static dev.oarlock.core.job.JobState.HOLD;
import static dev.oarlock.core.job.JobState.LAUNCHING;
import static dev.oarlock.core.job.JobState.RUNNING;
import static dev.oarlock.core.job.JobState.TERMINATED;
import static dev.oarlock.core.job.JobState.TO_LAUNCH;
import static dev.oarlock.core.job.JobState.WAITING;
import static dev.oarlock.server.rig.Rig.ADMIN;
import static dev.oarlock.server.rig.Rig.ANN;
import static dev.oarlock.server.rig.Rig.BOB;
import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.data.Input;
import dev.oarlock.core.data.Inputs;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.JobArray;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.rig.FakeClock;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.service.Amendments;
import dev.oarlock.server.service.JobControl;
import dev.oarlock.server.service.Submitted;
import dev.oarlock.server.service.Walltimes;
import dev.oarlock.server.state.AuditEntry;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.view.JobView;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs from submission to end, on two nodes of four cores that never fail. */
class JobLifeTest {
    private Rig rig;

    @BeforeEach
    void start(@TempDir Path folder) {
        rig = Rig.of(folder, 2, 4, 0);
    }

    @AfterEach
    void stop() throws IOException {
        rig.close();
    }

    @Test
    void aJobPassesThroughOarsStates() {
        long id = rig.submit("host=2", "sleep 5; exit 3");
        CompletableFuture<Optional<JobView>> failure = rig.service().waiters().ended(id);
        assertThat(failure).isNotDone();

        rig.advance(5);

        assertThat(rig.history().events(List.of(id)).get(id))
                .extracting(Event::state)
                .containsExactly(WAITING, TO_LAUNCH, LAUNCHING, RUNNING, FINISHING, TERMINATED);
        assertThat(failure.join().orElseThrow().outcome().orElseThrow().exitStatus())
                .isEqualTo(3);
        assertThat(rig.nodes.areClean()).isTrue();
    }

    @Test
    void resourcesComeBackOnlyWhenTheNodesAreClean() {
        rig.nodes.cleanUpIn(10);
        long deleted = rig.submit("host=2", "sleep 500");
        long next = rig.submit("core=1", "true");

        rig.delete(deleted);
        rig.advance(9);
        assertThat(List.of(rig.state(deleted), rig.state(next))).containsExactly(FINISHING, WAITING);

        rig.advance(1);
        assertThat(List.of(rig.state(deleted), rig.state(next))).containsExactly(ERROR, TERMINATED);
        assertThat(rig.stored(deleted).ending().waitStatus()).isNull();
    }

    @Test
    void onlyTheOwnerOrAnAdministratorChangesAJob() {
        long id = rig.submit(job("core=1", "true").held(true));

        List<JobControl.Result> results = rig.get(rig.service().control().delete(BOB, List.of(id, 99L)));
        assertThat(results)
                .extracting(result -> result.refusal().orElseThrow().kind())
                .containsExactly(Refusal.Kind.FORBIDDEN, Refusal.Kind.NOT_FOUND);
        assertThat(rig.state(id)).isEqualTo(HOLD);

        rig.get(rig.service().control().resume(ADMIN, List.of(id)));
        assertThat(rig.state(id)).isEqualTo(TERMINATED);
        assertThat(rig.history().audit(0)).extracting(AuditEntry::action).containsExactly("resume job");
    }

    @Test
    void aRefusedJobUsesNoId() {
        assertThatThrownBy(() -> rig.submit("host=3", "true")).isInstanceOf(Refusal.class);
        assertThatThrownBy(() -> rig.submit(job("core=1", "true").dependencies(Rig.after(7L))))
                .hasMessageContaining("no job 7");
        assertThatThrownBy(() -> rig.submit("core=1", "a\0b")).hasMessageContaining("NUL");
        assertThatThrownBy(() -> rig.submit(job("core=1", "true").array(Rig.array(100_001))))
                .hasMessageContaining("100000");
        rig.get(rig.service()
                .submissions()
                .dryRun(ANN, job("core=1", "").reservedFor(rig.now() + 50).build(), notice -> {}));

        assertThat(rig.submit("core=1", "true")).isEqualTo(1);
    }

    @Test
    void aFailureRunsDownALongChainOfDependencies() {
        long first = rig.submit("core=1", "sleep 5; exit 1");
        List<CompletableFuture<Submitted>> chain = LongStream.range(first, first + 3000)
                .mapToObj(parent -> rig.service()
                        .submissions()
                        .submit(
                                ANN,
                                job("core=1", "true")
                                        .dependencies(Rig.afterOk(parent))
                                        .build(),
                                notice -> {}))
                .toList();
        long last = rig.get(chain.get(chain.size() - 1)).firstJob();
        long cleanUp = rig.submit(job("core=1", "true").dependencies(Rig.after(last)));

        rig.advance(5);

        assertThat(rig.stored(last).ending().cause()).isEqualTo(Ending.Cause.DEPENDENCY);
        assertThat(rig.state(cleanUp)).isEqualTo(TERMINATED);
    }

    @Test
    void anArraysIdStandsForAllOfIt() {
        long array =
                rig.submit(job("core=1", "true;").array(new JobArray(2, List.of("sleep 1", "sleep 9; exit 1"), null)));
        long after = rig.submit(job("core=1", "true").dependencies(Rig.after(array)));
        long afterOk = rig.submit(job("core=1", "true").dependencies(Rig.afterOk(array)));

        rig.advance(8);
        assertThat(List.of(rig.state(after), rig.state(afterOk))).containsExactly(WAITING, WAITING);
        rig.advance(1);
        assertThat(List.of(rig.state(after), rig.state(afterOk))).containsExactly(TERMINATED, ERROR);
        assertThat(rig.state(rig.submit(job("core=1", "true").dependencies(Rig.afterOk(array)))))
                .isEqualTo(ERROR);
    }

    @Test
    void aJobThatStagesItsInputsCannotBeSignalledYet() {
        Inputs inputs = new Inputs(List.of(new Input("d", "/data")), List.of());
        JobRequest staging =
                job("core=1", Rig.program("sleep 100").inputs(inputs).build()).build();
        // The nodes hear nothing until the rig settles.
        List<Long> ids = List.of(rig.service()
                .submissions()
                .submit(ANN, staging, rig.notices::add)
                .join()
                .firstJob());
        rig.controller().decide(tx -> true).join();
        assertThat(rig.service().control().checkpoint(ANN, ids).join().get(0).refusal())
                .hasValueSatisfying(refusal -> assertThat(refusal).hasMessageContaining("is staging its inputs"));

        rig.settle();
        assertThat(rig.get(rig.service().control().checkpoint(ANN, ids)).get(0).refusal())
                .isEmpty();
    }

    @Test
    void aPreemptedJobSavesItsWorkAndItsCopyTakesItsPlace() {
        JobProgram saving = Rig.program("sleep 100").checkpointSeconds(20L).build();
        long victim = rig.submit(job("host=2", saving).types(List.of("besteffort", "idempotent")));
        long child = rig.submit(job("core=1", "true").dependencies(Rig.afterOk(victim)));
        CompletableFuture<Optional<JobView>> failure = rig.service().waiters().ended(victim);

        long urgent = rig.submit("core=1", "sleep 5");
        assertThat(rig.nodes.received()).last().isInstanceOf(ToAgent.Signal.class);
        rig.advance(20);
        assertThat(rig.stored(urgent).startTime()).isEqualTo(rig.now());
        assertThat(rig.eventTypes(victim))
                .containsSubsequence("CHECKPOINT", "BESTEFFORT_KILL", "RESUBMIT_JOB_AUTOMATICALLY");

        rig.advance(104);
        assertThat(rig.state(child)).isEqualTo(WAITING);
        assertThat(failure).isNotDone();
        rig.advance(1);
        assertThat(rig.state(child)).isEqualTo(TERMINATED);
        assertThat(failure.join()).isEmpty();
    }

    @Test
    void aJobThatIsDeletedDuringItsPreemptionStaysAway() {
        rig.nodes.cleanUpIn(5);
        long victim = rig.submit("host=2", "sleep 100", "besteffort", "idempotent");
        rig.submit("core=1", "true");

        rig.delete(victim);
        rig.advance(5);

        assertThat(rig.state().jobs().all()).isEmpty();
    }

    @Test
    void exit99AsksForAnotherTurnOnlyAfterAMinute() {
        long quick = rig.submit("core=1", "sleep 5; exit 99", "idempotent");
        long slow = rig.submit("core=1", "sleep 61; exit 99", "idempotent");

        rig.advance(61);

        assertThat(rig.stored(quick).replacedBy()).isNull();
        assertThat(rig.stored(rig.stored(slow).replacedBy()).resubmitOf()).isEqualTo(slow);
    }

    @Test
    void aContainersEndEndsItsInnerJobs() {
        long container = rig.submit("host=1,walltime=1", "sleep 30", "container");
        long running = rig.submit("core=4,walltime=0:10", "sleep 100", "inner=" + container);
        long waiting = rig.submit("core=1,walltime=0:10", "true", "inner=" + container);
        assertThat(rig.hostsOf(running)).isEqualTo(rig.hostsOf(container));

        rig.advance(30);

        assertThat(List.of(running, waiting))
                .extracting(id -> rig.stored(id).ending().cause())
                .containsOnly(Ending.Cause.CONTAINER_ENDED);
    }

    @Test
    void jobsThatCanNoLongerKeepTheirDatesEnd() {
        rig.submit("host=2", "sleep 5000");
        String soon = Dates.text(rig.now() + 700, ZoneOffset.UTC);
        long expiring = rig.submit("core=1", "true", "expire=" + soon);
        long late = rig.submit("core=1,walltime=0:10", "true", "deadline=" + soon);

        rig.advance(1000);

        assertThat(rig.stored(expiring).stopTime()).isEqualTo(FakeClock.START + 700);
        assertThat(rig.stored(late).stopTime()).isEqualTo(FakeClock.START + 101);
    }

    @Test
    void anAmendedJobKeepsItsPlace() {
        rig.submit("host=2", "sleep 10");
        long first = rig.submit("core=1,walltime=0:5", "sleep 10");
        long second = rig.submit("host=2", "sleep 10");
        Amendments.JobEdit wider =
                new Amendments.JobEdit(List.of(Request.stored("/host=2")), Optional.empty(), Optional.empty(), null);

        rig.get(rig.service().amendments().amend(ANN, List.of(first), wider, notice -> {}));
        rig.advance(10);

        assertThat(rig.hostsOf(first)).hasSize(2);
        assertThat(rig.stored(first).walltime()).isEqualTo(300);
        assertThat(rig.state(second)).isEqualTo(WAITING);
    }

    @Test
    void aWalltimeGrowsUpToAReservation() {
        long id = rig.submit("host=2,walltime=0:1", "sleep 5000");
        long reservation = rig.submit(job("core=1", "true").reservedFor(rig.now() + 300));

        assertThatThrownBy(() -> rig.get(rig.service().walltimes().change(ANN, id, old -> 301)))
                .hasMessageContaining("0:5:0");
        assertThat(rig.get(rig.service().walltimes().change(ANN, id, old -> old + 200)))
                .isEqualTo(new Walltimes.Status(260, 200, OptionalLong.of(40)));
        rig.advance(400);

        assertThat(rig.stored(id).stopTime()).isEqualTo(FakeClock.START + 260);
        assertThat(rig.stored(reservation).startTime()).isEqualTo(FakeClock.START + 300);
    }

    @Test
    void aSuspensionStopsTheClockButBreaksNoReservation() {
        long id = rig.submit("host=2,walltime=0:1", "sleep 5000");
        long reservation = rig.submit(job("core=1", "true").reservedFor(rig.now() + 300));
        rig.get(rig.service().control().hold(ADMIN, List.of(id), true));
        rig.advance(100);
        rig.get(rig.service().control().resume(ADMIN, List.of(id)));
        rig.advance(59);
        assertThat(rig.state(id)).isEqualTo(RUNNING);

        rig.get(rig.service().control().hold(ADMIN, List.of(id), true));
        rig.advance(200);

        assertThat(rig.stored(id).ending().cause()).isEqualTo(Ending.Cause.WALLTIME);
        assertThat(rig.stored(reservation).startTime()).isEqualTo(FakeClock.START + 300);
    }

    @Test
    void stoppingTheClusterEndsRunningJobsAndKeepsWaitingOnes() {
        long running = rig.submit("host=2", "sleep 100");
        long waiting = rig.submit("core=1", "true");

        CompletableFuture<Void> stopped = rig.service().endRunningJobs(ADMIN);
        rig.settle();
        stopped.join();
        assertThat(List.of(rig.state(running), rig.state(waiting))).containsExactly(ERROR, WAITING);

        rig.restart(1);
        assertThat(rig.state(waiting)).isEqualTo(TERMINATED);
    }
}
