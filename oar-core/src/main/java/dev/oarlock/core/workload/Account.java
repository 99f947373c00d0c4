package dev.oarlock.core.workload;

/** Whom usage is charged to. */
public record Account(String user, String project) {}
