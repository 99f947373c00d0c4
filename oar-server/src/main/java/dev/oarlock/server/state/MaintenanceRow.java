package dev.oarlock.server.state;

import dev.oarlock.core.workload.Maintenance;

/** A planned maintenance window, and what it is for. */
public record MaintenanceRow(Maintenance window, String reason) {}
