package dev.oarlock.core.workload;

import dev.oarlock.core.request.Request;

/** What a job that has ended asked for, and how many seconds it ran. */
public record PastRun(Request request, long seconds) {}
