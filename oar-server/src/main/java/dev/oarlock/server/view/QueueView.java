package dev.oarlock.server.view;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.oarlock.core.site.Members;
import org.jspecify.annotations.Nullable;

/**
 * A queue, and how many jobs it has. The REST API gives it without its placement, its limit and its members.
 *
 * @param placement null for the one that the policy prefers
 * @param waiting held jobs included
 */
public record QueueView(
        String name,
        int priority,
        String policy,
        @JsonIgnore @Nullable String placement,
        @JsonIgnore @Nullable Long maxWalltime,
        @JsonIgnore Members members,
        boolean enabled,
        int running,
        int waiting) {}
