package dev.oarlock.agent.run;

import java.nio.file.Path;
import java.util.Map;

/**
 * What every run of this agent has in common.
 *
 * @param directory the cluster's, where the agent has its socket and spool
 * @param commands the folder with {@code oarsub} and the rest
 * @param scratch where each job's {@code TMPDIR} is made
 * @param acceptsRoot whether root's jobs may run
 * @param privateShm whether each job gets a {@code /dev/shm} of its own
 * @param inherited the agent's own variables that jobs get too
 */
public record RunSettings(
        Path directory,
        Path supervisor,
        Path commands,
        Path scratch,
        boolean acceptsRoot,
        boolean privateShm,
        Map<String, String> inherited,
        Hooks hooks) {}
