package dev.oarlock.server.controller;

import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.server.state.State;

/** One committed moment: the rows, and the same as the planner sees them. */
public record View(State state, Snapshot snapshot) {}
