package dev.oarlock.sim.experiment;

import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.replay.Schedule;

/** A replay that has been made. */
public record Result(Variant variant, Schedule schedule, Metrics metrics) {}
