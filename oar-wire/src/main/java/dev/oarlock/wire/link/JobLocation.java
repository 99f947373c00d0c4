package dev.oarlock.wire.link;

import dev.oarlock.core.agent.Peers;
import dev.oarlock.core.agent.RunSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The hosts of a running job, with the addresses and the ticket by which {@code oarsh} reaches their agents.
 *
 * @param hosts the first runs the job's command
 * @param shares what the job has of each, or null from a server that does not say
 */
public record JobLocation(
        long job, UUID run, List<String> hosts, @Nullable List<Share> shares, Peers peers) {
    public record Share(int cores, int gpus) {}

    public static final Codec<JobLocation> CODEC = new Codec<>(JobLocation.class, "Whereabouts");

    public JobLocation {
        hosts = List.copyOf(hosts);
    }

    /** A deploy or cosystem job has no part of the node that runs it. */
    public static JobLocation of(long job, UUID run, List<String> places, List<RunSpec.HostShare> held, Peers peers) {
        Map<String, Share> shares = new HashMap<>();
        held.forEach(host -> shares.put(
                host.name(), new Share(host.cores().size(), host.gpus().size())));
        return new JobLocation(
                job,
                run,
                places,
                places.stream()
                        .map(place -> shares.getOrDefault(place, new Share(0, 0)))
                        .toList(),
                peers);
    }

    public Share shareOf(int place) {
        return shares == null ? new Share(0, 0) : shares.get(place);
    }
}
