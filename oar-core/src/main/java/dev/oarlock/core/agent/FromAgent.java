package dev.oarlock.core.agent;

/** What an agent tells the server. The first message of every connection is a {@link Hello}. */
public sealed interface FromAgent permits Hello, RunReport, UsageReport, HealthReport, CacheReport {}
