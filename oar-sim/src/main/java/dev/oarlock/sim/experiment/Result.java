package dev.oarlock.sim.experiment;

import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.UserOutcome;
import java.util.List;

/**
 * A replay that has been made.
 *
 * @param users the worst served first
 */
public record Result(Variant variant, Schedule schedule, Metrics metrics, List<UserOutcome> users) {}
