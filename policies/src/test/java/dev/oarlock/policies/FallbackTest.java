package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Sharing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Policies that pick jobs one by one, well and badly. */
class FallbackTest {
    private static Policy policy(Consumer<Pass> schedule) {
        return new Policy() {
            @Override
            public String name() {
                return "own";
            }

            @Override
            public void schedule(Pass pass) {
                schedule.accept(pass);
            }
        };
    }

    /** Pools 1 and 2 are the sockets of node1, and 3 is its memory. */
    private static Consumer<Pass> proposing(int pool, long amount) {
        List<Allocation.Part> parts = List.of(new Allocation.Part(pool, amount), new Allocation.Part(3, 1024 * amount));
        return pass -> pass.waiting().forEach(job -> pass.propose(job, 0, new Allocation(parts, 0)));
    }

    static Stream<Arguments> offenders() {
        Consumer<Pass> throwsLate = pass -> {
            pass.start(pass.waiting().get(1));
            throw new NoClassDefFoundError("org/example/Gone");
        };
        Consumer<Pass> hides =
                pass -> assertThatThrownBy(() -> proposing(1, 3).accept(pass)).isNotNull();
        Consumer<Pass> twice = pass -> {
            Job job = pass.waiting().get(0);
            pass.start(job);
            pass.propose(job, 0, new Allocation(List.of(new Allocation.Part(2, 3)), 0));
        };
        return Stream.of(
                Arguments.of(throwsLate, "org/example/Gone"),
                Arguments.of(proposing(1, 3), "overbooks"),
                Arguments.of(hides, "overbooks"),
                Arguments.of(proposing(1, 1), "not get what it asked for"),
                Arguments.of(proposing(999, 3), "unknown pool"),
                Arguments.of(proposing(1, -3), "out of range"),
                Arguments.of(twice, "not waiting"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("offenders")
    void aPolicyThatFailsCostsOnlyAFallback(Consumer<Pass> schedule, String cause) {
        Lab lab = new Lab(policy(schedule));
        lab.submit("core=3");
        lab.submit("core=3");
        Cycle cycle = lab.cycle();
        assertThat(cycle.fallbacks()).singleElement().satisfies(fallback -> {
            assertThat(List.of(fallback.queue(), fallback.policy())).containsExactly("default", "own");
            assertThat(fallback.cause()).contains(cause);
        });
        assertThat(cycle.starts()).map(start -> start.job().id()).containsExactly(1L, 2L);
    }

    @Test
    void aProposalOverAQuotaIsCaught() {
        Lab lab = new Lab(policy(proposing(1, 2)));
        lab.workload.setQuotas(List.of(new Quota(7, "/", "*", "*", Quota.NONE, 3, Quota.NONE, Quota.NONE)));
        lab.submit("core=2");
        lab.submit("core=2");
        Cycle cycle = lab.cycle();
        assertThat(cycle.fallbacks())
                .singleElement()
                .satisfies(fallback -> assertThat(fallback.cause()).contains("quota 7"));
        assertThat(cycle.starts()).hasSize(1);
    }

    /** Admission allows no best-effort reservation, so the planner overlooks one that is due. The checker does not. */
    @Test
    void aRefusedFallbackStartIsReportedAndHoldsNothing() {
        Lab lab = new Lab("easy");
        long reserved = lab.reserve(lab.job("{host='node1'}/host=1").bestEffort(true), 0);
        long refused = lab.submit("{rack='r1'}/host=2");
        long behind = lab.submit("{host='node2'}/host=1");
        String why = lab.why(refused);
        Cycle cycle = lab.cycle();
        assertThat(cycle.starts()).map(start -> start.job().id()).containsExactly(reserved, behind);
        assertThat(why).contains("Its start was refused: it overbooks a pool.");
        assertThat(cycle.fallbacks())
                .singleElement()
                .satisfies(fallback -> assertThat(fallback.cause()).contains("easy then proposed job " + refused));
    }

    @Test
    void aRefusedReservationSaysWhy() {
        Lab lab = new Lab("easy");
        long container = lab.run(lab.job("host=1,walltime=3").sharing(new Sharing(true, 0, "", "", "")));
        long inner = lab.reserve(lab.job("core=1").sharing(new Sharing(false, container, "", "", "")), Lab.HOUR);
        Running before = lab.snapshot().holdings().job(container);
        lab.now += Lab.HOUR;
        lab.workload.put(new Running(before.job(), before.start(), lab.now + 60, before.allocation(), false));
        assertThat(lab.started()).isEmpty();
        assertThat(lab.predict(inner).reason().text()).isEqualTo("its start was refused: it may not run there");
    }

    @Test
    void aPolicyThatIsGoneFallsBack() {
        Lab lab = new Lab("easy");
        lab.queues(new Queue("default", 1, "gone", "", true));
        lab.submit("core=1");
        Cycle cycle = lab.cycle();
        assertThat(cycle.starts()).hasSize(1);
        assertThat(cycle.fallbacks().get(0).cause()).contains("no policy 'gone'");
    }

    @Test
    void aSoundProposalIsTaken() {
        Lab lab = new Lab(policy(proposing(2, 3)));
        assertThat(lab.placed(lab.run("core=3"))).startsWith("node1:0+3");
    }

    @Test
    void aPolicyMayPickJobsInAnyOrder() {
        Lab lab = new Lab(policy(pass -> {
            List<Job> newestFirst = new ArrayList<>(pass.waiting());
            Collections.reverse(newestFirst);
            newestFirst.stream().filter(job -> !pass.start(job)).forEachOrdered(pass::reserve);
            assertThat(pass.waiting()).isEmpty();
        }));
        IntStream.range(0, 3).forEach(job -> lab.submit("host=2"));
        assertThat(lab.started()).containsExactly(3L, 2L);
    }

    @Test
    void aPassCannotBeUsedAfterItsTurn() {
        List<Pass> kept = new ArrayList<>();
        Lab lab = new Lab(policy(kept::add));
        lab.submit("core=1");
        assertThat(lab.started()).isEmpty();
        assertThatThrownBy(() -> kept.get(0).waiting()).hasMessage("the pass is over");
    }
}
