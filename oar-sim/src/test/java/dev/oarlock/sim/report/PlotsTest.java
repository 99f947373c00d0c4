package dev.oarlock.sim.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Meter;
import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.replay.PowerModel;
import dev.oarlock.core.replay.Replay;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.sim.experiment.PolicyChoice;
import dev.oarlock.sim.experiment.ReplayResult;
import dev.oarlock.sim.experiment.ReplayVariant;
import dev.oarlock.sim.generate.SyntheticWorkload;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlotsTest {
    private static final ReplayResult RESULT = result();

    private static ReplayResult result() {
        Setup setup = Setup.of(ClusterFile.uniform(3, 16, 4));
        ReplayVariant variant =
                ReplayVariant.of(PolicyChoice.EASY, setup, SyntheticWorkload.generate(setup.nodes(), 300, 10, 0.9, 1));
        Meter meter = new Meter(setup.cluster(), PowerModel.DEFAULT);
        Schedule schedule = new Replay(variant.setup(), Policies.onClassPath(), 1, variant.jobs(), meter).run();
        return new ReplayResult(variant, schedule, Metrics.of(schedule, meter), List.of());
    }

    @Test
    void curvesAddUpToTheFigures() {
        Metrics metrics = RESULT.metrics();
        long step = metrics.makespan() / 7 + 1;
        ScheduleCurves.OverTime curves = ScheduleCurves.overTime(RESULT.schedule(), step);
        assertThat(mean(curves.gpus(), step)).isCloseTo(100 * metrics.gpuAllocation(), within(0.01));
        assertThat(mean(curves.waiting(), step)).isCloseTo(metrics.meanQueueLength(), within(0.01));
        assertThat(ScheduleCurves.waits(RESULT.schedule()))
                .last()
                .isEqualTo(new double[] {(double) metrics.maxWait(), 100});
    }

    private static double mean(double[] slices, long step) {
        long makespan = RESULT.metrics().makespan();
        return IntStream.range(0, slices.length)
                        .mapToDouble(at -> slices[at] * Math.min(step, makespan - at * step))
                        .sum()
                / makespan;
    }

    @Test
    void ganttBoxesCoverWhatWasAllocatedAndNeverOverlap() {
        GanttBoxes gantt = GanttBoxes.of(RESULT.schedule(), GanttBoxes.window(RESULT.schedule()), Pool.Kind.GPU);
        double area = gantt.boxes().stream()
                .mapToDouble(box -> (box[1] - box[0]) * (box[3] - box[2]))
                .sum();
        assertThat(area / (gantt.height() * RESULT.metrics().makespan()))
                .isCloseTo(RESULT.metrics().gpuAllocation(), within(1e-9));
        for (double[] box : gantt.boxes()) {
            assertThat(gantt.boxes().stream()
                            .filter(other ->
                                    other[0] < box[1] && box[0] < other[1] && other[2] < box[3] && box[2] < other[3]))
                    .hasSize(1);
        }
    }

    @Test
    void everyJobHasASize() {
        WaitBreakdown sizes = WaitBreakdown.bySize(List.of(RESULT));
        assertThat(sizes.kinds()).containsExactly("no GPU", "part of a GPU", "1 GPU", "2 GPUs", "3-4 GPUs", "5-8 GPUs");
        assertThat(sizes.jobs().stream().mapToInt(Integer::intValue).sum()).isEqualTo(300);
    }
}
