package dev.oarlock.server.controller;

import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.server.state.State;

/** The state after one commit, with the planner's snapshot of the same moment. */
public record CommittedState(State state, Snapshot snapshot) {}
