package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.plan.promise.Acceptance;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.workload.Sharing;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Best effort, containers, timesharing and placeholders. */
class SharingTest {
    private final Lab lab = new Lab("fairshare");

    private long borrow(String request) {
        long job = lab.run(lab.job(request + ",walltime=99").bestEffort(true));
        lab.now += 100;
        return job;
    }

    private List<Long> victims() {
        return lab.cycle().preemptions().stream().map(Cycle.Preemption::victim).toList();
    }

    @Test
    void idleResourcesAreUsedBeforeAnyJobIsPreempted() {
        borrow("host=3");
        assertThat(lab.hosts(lab.run("host=1"))).isEqualTo("node4");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            # Best-effort jobs start 100 s apart, and are numbered from 1.
            # scenario                          | best effort                                    | job    | victims
            the youngest gives way              | core=8;core=8;core=8;core=8                    | core=1 | 4
            a small old job before a large one  | core=1;core=7;host=3                           | core=1 | 1
            one job before many older ones      | host=2;core=2;core=2;core=2;core=2;core=8      | host=1 | 6
            only as many as it takes            | host=3;core=2;core=2;core=2;core=2             | core=3 | 4 5
            only the holder of the GPU          | gpu=1/core=1;gpu=1/core=1;host=3;core=6        | gpu=1/core=1 | 2
            """)
    void preemptsWithTheLeastWorkLost(String scenario, String borrowers, String request, String victims) {
        Stream.of(borrowers.split(";", -1)).forEach(this::borrow);
        lab.submit(request);
        assertThat(victims().stream().sorted().map(String::valueOf).collect(Collectors.joining(" ")))
                .isEqualTo(victims);
    }

    @Test
    void whatIsBeingFreedIsKeptForItsClaimant() {
        long first = borrow("host=2");
        long second = borrow("host=2");
        long claimant = lab.submit("host=4");
        assertThat(victims()).containsExactlyInAnyOrder(first, second);
        lab.end(first);
        lab.submit(lab.job("core=1").bestEffort(true));
        lab.submit(lab.job("bo", "core=1"));
        Cycle waiting = lab.cycle();
        assertThat(waiting.starts()).isEmpty();
        assertThat(waiting.preemptions()).isEmpty();
        assertThat(lab.predict(claimant).reason().kind()).isEqualTo(Reason.Kind.PREEMPTING);
        lab.end(second);
        assertThat(lab.started()).containsExactly(claimant);
    }

    @Test
    void bestEffortFillsWhatIsSetAsideAndGivesWayToAReservation() {
        long reservation = lab.reserve(lab.job("host=4"), Lab.HOUR);
        long borrower = borrow("host=1");
        lab.now = Lab.T0 + Lab.HOUR;
        assertThat(lab.cycle().preemptions())
                .containsExactly(new Cycle.Preemption(borrower, OptionalLong.of(reservation)));
        lab.end(borrower);
        assertThat(lab.started()).containsExactly(reservation);
    }

    @Test
    void innerJobsStayWithinTheirContainer() {
        long container = lab.submit(lab.job("{host='node3'}/host=1").sharing(new Sharing(true, 0, "", "", "")));
        Sharing inner = new Sharing(false, container, "", "", "");
        long tooLong = lab.submit(lab.job("core=1,walltime=2").sharing(inner));
        long first = lab.submit(lab.job("core=5,walltime=0:15").sharing(inner));
        long second = lab.submit(lab.job("core=5,walltime=0:15").sharing(inner));
        assertThat(lab.predict(second).start()).isPresent();
        assertThat(lab.started()).containsExactly(container);
        assertThat(lab.started()).containsExactly(first);
        assertThat(lab.hosts(first)).isEqualTo("node3");
        assertThat(List.of(lab.outlook(tooLong), lab.outlook(second))).containsExactly("CONTAINER", "CONTAINER 0.25");
        assertThat(lab.planner.latestEnd(lab.snapshot(), lab.now, first)).isEqualTo(Lab.T0 + Lab.HOUR);
    }

    @Test
    void aReservationCanLieInAReservedContainer() {
        long container = lab.reserve(lab.job("host=1,walltime=4").sharing(new Sharing(true, 0, "", "", "")), Lab.HOUR);
        Sharing inner = new Sharing(false, container, "", "", "");
        assertThat(lab.ask(lab.job("core=2").sharing(inner), 60)).isInstanceOf(Acceptance.Refused.class);
        long lesson = lab.reserve(lab.job("core=2").sharing(inner), 2 * Lab.HOUR);
        lab.set(1, Node.Availability.DEAD);
        lab.now += Lab.HOUR;
        assertThat(lab.started()).containsExactly(container);
        lab.now += Lab.HOUR;
        assertThat(lab.started()).containsExactly(lesson);
        assertThat(lab.hosts(lesson)).isEqualTo("node2");
    }

    @Test
    void timesharingJobsOverlapOnlyWithTheirLike() {
        lab.run(lab.job("host=4").sharing(new Sharing(false, 0, "ada", "", "")));
        lab.run(lab.job("host=4,walltime=2").sharing(new Sharing(false, 0, "ada", "", "")));
        long stranger = lab.submit(lab.job("core=1").sharing(new Sharing(false, 0, "bo", "", "")));
        assertThat(lab.outlook(stranger)).isEqualTo("RESOURCES 2.00");
    }

    @Test
    void aPlaceholderAdmitsOnlyAllowedJobs() {
        long placeholder = lab.run(lab.job("host=4").sharing(new Sharing(false, 0, "", "course", "")));
        lab.submit("core=2,walltime=0:10");
        lab.submit(lab.job("core=2,walltime=0:10").sharing(new Sharing(false, 0, "", "", "other")));
        long pupil = lab.submit(lab.job("core=2,walltime=0:10").sharing(new Sharing(false, 0, "", "", "course")));
        assertThat(lab.started()).containsExactly(pupil);
        assertThat(lab.snapshot().holdings().job(pupil).allocation().parent()).isEqualTo(placeholder);
    }
}
