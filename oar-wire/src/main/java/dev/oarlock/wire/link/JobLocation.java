package dev.oarlock.wire.link;

import dev.oarlock.core.agent.Peers;
import java.util.List;
import java.util.UUID;

/**
 * The hosts of a running job, with the addresses and the ticket by which {@code oarsh} reaches their agents.
 *
 * @param hosts the first runs the job's command
 */
public record JobLocation(long job, UUID run, List<String> hosts, Peers peers) {
    public static final Codec<JobLocation> CODEC = new Codec<>(JobLocation.class, "Whereabouts");

    public JobLocation {
        hosts = List.copyOf(hosts);
    }
}
