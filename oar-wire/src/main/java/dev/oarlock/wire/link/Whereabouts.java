package dev.oarlock.wire.link;

import dev.oarlock.core.agent.Peers;
import java.util.List;
import java.util.UUID;

/**
 * Where a running job is, and what lets its owner in.
 *
 * @param hosts the first runs the job's command
 */
public record Whereabouts(long job, UUID run, List<String> hosts, Peers peers) {
    public static final Codec<Whereabouts> CODEC = new Codec<>(Whereabouts.class, "Whereabouts");

    public Whereabouts {
        hosts = List.copyOf(hosts);
    }
}
