package dev.oarlock.sim.experiment;

import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.UserOutcome;
import java.util.List;

/**
 * The schedule and the metrics of one finished replay.
 *
 * @param users the worst served first
 */
public record ReplayResult(ReplayVariant variant, Schedule schedule, Metrics metrics, List<UserOutcome> users) {}
