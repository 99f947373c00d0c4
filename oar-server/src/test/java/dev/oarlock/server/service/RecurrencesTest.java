package dev.oarlock.server.service;

import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.admin.Queues;
import dev.oarlock.server.request.JobArray;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.request.JobRequestBuilder;
import dev.oarlock.server.rig.FakeClock;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.RecurrenceView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecurrencesTest {
    private static final long HOUR = 3600;
    private static final long DAY = 24 * HOUR;

    private Rig rig;

    @BeforeEach
    void open(@TempDir Path folder) {
        rig = Rig.of(folder, 2, 4, 0);
    }

    @AfterEach
    void close() throws IOException {
        rig.close();
    }

    private RecurrenceView add(JobRequestBuilder job, String cron, boolean reserves) {
        return rig.get(rig.service().recurrences().add(Rig.ANN, job.build(), cron, reserves, rig.notices::add));
    }

    private void jump(long seconds) {
        rig.restart(seconds);
        rig.live(0);
    }

    private List<JobRecord> jobs() {
        return rig.history()
                .jobs(rig.service().jobs().where("job_id > 0", Rig.ADMIN, true).stream()
                        .map(JobView::id)
                        .toList());
    }

    @Test
    void itsQueueCannotBeRemovedFromUnderIt() {
        Queues queues = rig.administration().queues();
        rig.get(queues.add(
                "night", new Queues.QueueEdit(Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty())));
        long id = add(job("core=1", "true").queue("night"), "0 3 * * *", false).id();
        assertThatThrownBy(() -> rig.get(queues.remove("night"))).hasMessageContaining("oar cron --remove " + id);

        rig.get(rig.service().recurrences().remove(Rig.ANN, id));
        rig.get(queues.remove("night"));
        assertThat(rig.state().rules().queues()).noneMatch(queue -> queue.name().equals("night"));
    }

    @Test
    void aJobComesOnceAtEachTimeWhateverTheServerDoes() {
        add(
                job("{host='node2'}/core=2", "sleep 5").name("nightly").array(new JobArray(1, List.of("a"), null)),
                "0 * * * *",
                false);
        jump(HOUR - 1);
        assertThat(jobs()).isEmpty();
        rig.live(1);
        rig.live(0);
        jump(0);
        assertThat(jobs())
                .extracting(JobRecord::submitTime, JobRecord::command, JobRecord::user)
                .containsExactly(tuple(FakeClock.START + HOUR, "sleep 5 a", "ann"));
        assertThat(rig.hostsOf(1)).containsExactly("node2");
        rig.live(10);
        jump(5 * HOUR);
        rig.live(30);
        assertThat(jobs()).hasSize(2);
    }

    @Test
    void aTimeIsLeftOutWhileTheLastJobHasNotEnded() {
        add(job("core=1", "sleep 90"), "* * * * *", false);
        rig.live(180);
        assertThat(jobs()).extracting(job -> job.submitTime() - FakeClock.START).containsExactly(60L, 180L);
        assertThat(rig.state().rules().recurrences().get(0).progress().problem())
                .contains("00:02:00", "job 1");
    }

    @Test
    void reservationsAreBookedAWeekAheadAndGoWithTheirRecurrence() {
        rig.submit(Rig.BOB, job("host=1,walltime=1", "true").reservedFor(FakeClock.START + 2 * DAY + 14 * HOUR));
        RecurrenceView course = add(job("host=2,walltime=2", ""), "0 14 * * *", true);
        assertThat(course.jobs()).hasSize(6);
        assertThat(course.problem()).contains("2031-03-03 14:00:00", "Too little is free");

        jump(14 * HOUR);
        assertThat(rig.state(2)).isEqualTo(JobState.RUNNING);
        assertThat(jobs()).hasSize(8);
        assertThatThrownBy(() -> rig.get(rig.service().recurrences().remove(Rig.BOB, course.id())))
                .hasMessageContaining("administrator");
        assertThat(rig.get(rig.service().recurrences().remove(Rig.ANN, course.id())))
                .hasSize(6);
        assertThat(rig.state().jobs().all()).extracting(JobRecord::id).containsExactly(1L, 2L);
    }

    @Test
    void aRecurringReservationCountsAsOneOfTheTwoThatAUserMayHave() {
        add(job("core=1", ""), "0 9 * * *", true);
        rig.submit(job("core=1", "true").reservedFor(rig.now() + HOUR));
        assertThatThrownBy(() -> add(job("core=1", ""), "0 10 * * *", true)).hasMessageContaining("two reservations");
    }

    @Test
    void whatCouldNeverRunIsRefusedAtOnceAndARetryAddsNothing() {
        assertThatThrownBy(() -> add(job("host=3", "true"), "@daily", false)).hasMessageContaining("the most");
        assertThatThrownBy(() -> add(job("core=1", "true"), "0 0 30 2 *", false))
                .hasMessageContaining("no time");
        assertThatThrownBy(() -> add(job("core=1", "true").held(true), "@daily", false))
                .hasMessageContaining("--hold");
        JobRequestBuilder bare =
                JobRequest.of(Rig.program("true").build()).commandLine("oarsub").key("key");
        assertThat(add(bare, "@daily", false).id())
                .isEqualTo(add(bare, "@daily", false).id());
        assertThat(rig.state().rules().recurrences()).hasSize(1);
    }
}
