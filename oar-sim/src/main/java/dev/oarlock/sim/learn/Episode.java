package dev.oarlock.sim.learn;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.replay.Meter;
import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.replay.PowerModel;
import dev.oarlock.core.replay.Replay;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.sim.experiment.PolicyChoice;
import java.util.List;

/** Jobs to replay on a cluster that starts empty. */
public record Episode(Setup setup, List<TraceJob> jobs) {
    /** Where nodes differ, best fit is the stronger rival, and on one pool it makes no difference. */
    static final PolicyChoice BASELINE = new PolicyChoice("easy", "best");

    private static final Policies SHIPPED = Policies.onClassPath();

    /** A heuristic or a shipped model, in every queue. */
    Metrics under(PolicyChoice choice) {
        return Metrics.ofReplay(setup.withPolicy(choice.policy(), choice.placement()), SHIPPED, 1, jobs);
    }

    Metrics under(Policy policy) {
        Meter meter = new Meter(setup.cluster(), PowerModel.DEFAULT);
        return Metrics.of(replay(policy, meter), meter);
    }

    Schedule replay(Policy policy, Replay.Observer observer) {
        Policies policies = SHIPPED.plus(List.of(policy), List.of());
        Schedule schedule = new Replay(setup.withPolicy(policy.name(), ""), policies, 1, jobs, observer).run();
        // The planner goes on with easy if a policy throws, which here would pass for the policy's own result.
        schedule.firstFallback().ifPresent(failure -> {
            throw new IllegalStateException(failure.toString());
        });
        return schedule;
    }
}
