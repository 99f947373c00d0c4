package dev.oarlock.server.service;

import static dev.oarlock.server.rig.Rig.ANN;
import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.request.Request;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.view.SearchTerms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs that run again: by a retry, as a copy, or in another leg. */
class RetriesTest {
    private Rig rig;

    @BeforeEach
    void start(@TempDir Path folder) {
        rig = new Rig(folder, "max_legs = 4", ClusterFile.uniform(1, 2, 0));
    }

    @AfterEach
    void stop() throws IOException {
        rig.close();
    }

    private Retries.Retried retryWith(long id, String request) {
        return rig.get(rig.service()
                .retries()
                .retry(
                        ANN,
                        id,
                        true,
                        new Amendments.JobEdit(
                                List.of(Request.parse(request, notice -> {})),
                                Optional.empty(),
                                Optional.empty(),
                                null),
                        notice -> {}));
    }

    @Test
    void whatFailedOnlyBecauseOfARetriedJobWaitsAgain() {
        long parent = rig.submit("core=1,walltime=0:0:5", "sleep 10");
        long other = rig.submit("core=1", "exit 1");
        long child = rig.submit(job("core=1", "sleep 3").dependencies(Rig.afterOk(parent)));
        long grandchild = rig.submit(
                job("core=1", "true").dependencies(Rig.afterOk(child)).held(true));
        long ofBoth = rig.submit(job("core=1", "true").dependencies(Rig.afterOk(parent, other)));
        long deleted = rig.submit(job("core=1", "true").dependencies(Rig.afterOk(parent)));
        rig.submit(Rig.BOB, job("core=1", "true").dependencies(Rig.afterOk(parent)));
        rig.advance(6);
        rig.delete(deleted);

        Retries.Retried retried = retryWith(parent, "walltime=1m");

        assertThat(retried.revived()).containsExactly(child, grandchild);
        assertThat(Stream.of(child, grandchild, ofBoth).map(id -> rig.state(id)))
                .containsExactly(JobState.WAITING, JobState.HOLD, JobState.ERROR);
        rig.advance(20);
        assertThat(rig.stored(child).startTime())
                .isEqualTo(rig.stored(retried.copies().get(0)).stopTime());
        assertThat(rig.history().firstFailure(parent)).isEmpty();
    }

    @Test
    void aRefusalNamesTheJobThatBeganAChainOfFailures() {
        long root = rig.submit("core=1", "sleep 2; exit 1");
        long child = rig.submit(job("core=1", "true").dependencies(Rig.afterOk(root)));
        long grandchild = rig.submit(job("core=1", "true").dependencies(Rig.afterOk(child)));
        rig.advance(3);

        assertThatThrownBy(() -> retryWith(grandchild, "walltime=1m"))
                .hasMessageContaining("oarsub --retry " + root + " ");
    }

    @Test
    void ownWorkShowsTheLatestTryAndOffersOnlyRetriesThatWork() {
        long mended = rig.submit("core=1,walltime=0:0:5", "sleep 10");
        rig.advance(6);
        long copy = retryWith(mended, "walltime=1m").copies().get(0);
        rig.advance(11);
        long mixed = rig.submit(job("core=1", "sleep 5; exit 7").array(Rig.array(2)));
        rig.delete(mixed);
        long deleted = rig.submit(job("core=1", "true").array(Rig.array(2)).held(true));
        rig.delete(deleted);
        rig.delete(deleted + 1);
        rig.advance(20);

        assertThat(rig.service()
                        .jobs()
                        .ownWork()
                        .of("ann", new SearchTerms(""), false, 0, 9)
                        .lines())
                .extracting(line -> line.job().id(), OwnWork.WorkLine::retryable)
                .containsExactly(tuple(deleted, false), tuple(mixed + 1, true), tuple(copy, false));
    }

    @Test
    void aLargeArrayAndAllThatWaitedForItComeBack() {
        int size = ArrayTask.INSTALMENT + 10;
        long array = rig.submit(job("core=1,walltime=0:0:1", "sleep 2").array(Rig.array(size)));
        long next = rig.submit(job("core=1", "true").array(Rig.array(size)).dependencies(Rig.afterOk(array)));
        rig.advance(size);
        await().until(() -> rig.state().jobs().isEmpty());

        Retries.Retried retried = retryWith(array, "walltime=1m");

        assertThat(rig.history().jobs(retried.copies()).stream()
                        .map(JobRecord::spec)
                        .distinct())
                .hasSize(1);
        assertThat(rig.history().countsOf(array).text()).isEqualTo("2 running, " + (size - 2) + " waiting");
        assertThat(rig.history().countsOf(next).waiting()).isEqualTo(size);
    }

    @Test
    void aCopyKeepsItsCondition() {
        long parent = rig.submit("core=1", "exit 1");
        long child = rig.submit(job("core=1", "true").dependencies(Rig.afterOk(parent)));

        assertThatThrownBy(() -> rig.get(
                        rig.service().submissions().resubmit(ANN, child, Amendments.JobEdit.NONE, null, notice -> {})))
                .hasMessageContaining("--retry " + parent);
    }

    @Test
    void aJobThatContinuesKeepsItsDependantsWaitingUntilItsLegsAreUsedUp() {
        long id = rig.submit("core=1,walltime=0:0:10", "sleep 60", "continue=9");
        long child = rig.submit(job("core=1", "true").dependencies(Rig.after(id)));

        rig.advance(35);
        assertThat(rig.stored(id).standing().restarts()).isEqualTo(3);
        assertThat(rig.state(child)).isEqualTo(JobState.WAITING);
        rig.advance(5);

        assertThat(rig.stored(id).requireEnding().message()).contains("all its 4 legs");
        assertThat(rig.state(child)).isEqualTo(JobState.TERMINATED);
    }

    @Test
    void aLastLegThatExitsWithZeroAfterItsSignalIsNoSuccess() {
        long id = rig.submit("core=1", "sleep 5", "continue=1");
        rig.get(rig.service().control().checkpoint(ANN, List.of(id)));

        rig.advance(5);

        assertThat(rig.state(id)).isEqualTo(JobState.ERROR);
    }

    @Test
    void aPreemptedJobContinuesWithNoSignalUnlessItIsDeleted() {
        long id = rig.submit("host=1", "sleep 60", "besteffort", "continue");
        rig.submit("host=1", "sleep 5");
        assertThat(rig.state(id)).isEqualTo(JobState.WAITING);
        rig.advance(5);
        rig.nodes.cleanUpIn(5);
        rig.submit("host=1", "sleep 5");

        rig.delete(id);
        rig.advance(20);

        assertThat(rig.stored(id).requireEnding().cause()).isEqualTo(Ending.Cause.DELETED);
        assertThat(rig.nodes.received()).noneMatch(ToAgent.Signal.class::isInstance);
    }

    @ParameterizedTest
    @CsvSource({"idempotent, no more than 60 s", "requeue, -t idempotent"})
    void anExitOf99ThatIsNotHonouredSaysWhy(String type, String why) {
        long id = rig.submit("core=1", "exit 99", type);

        assertThat(rig.history().events(List.of(id)).get(id))
                .anyMatch(event -> "NOT_RESUBMITTED".equals(event.type())
                        && event.description().contains(why));
    }

    @Test
    void aJobThatFindsTheCacheFullTriesAgainForAsLongAsItTakes() {
        rig.nodes.failLaunches("node1", 7, Outcome.Cause.CACHE_FULL);
        long id = rig.submit("core=1", "true");

        rig.advance(6 * 30);
        assertThat(rig.state(id)).isEqualTo(JobState.WAITING);
        rig.advance(30);

        assertThat(rig.stored(id).succeeded()).isTrue();
    }
}
