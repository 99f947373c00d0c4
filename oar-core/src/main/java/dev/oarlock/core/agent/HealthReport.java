package dev.oarlock.core.agent;

import java.util.List;

/** All that is wrong with a node now, sent when that changes. A fault that is not listed is over. */
public record HealthReport(String node, List<Fault> faults) implements FromAgent {
    public HealthReport {
        faults = List.copyOf(faults);
    }
}
