package dev.oarlock.server.controller;

import dev.oarlock.server.state.ChangedRows;

/**
 * What one commit changed.
 *
 * @param rows as they were written, jobs that ended and events included
 */
public record Commit(CommittedState before, CommittedState after, ChangedRows rows) {}
