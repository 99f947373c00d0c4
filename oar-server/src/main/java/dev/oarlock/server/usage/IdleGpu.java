package dev.oarlock.server.usage;

import java.util.UUID;

/** The GPU that a job has left idle the longest, without a break and up to the last report. */
public record IdleGpu(UUID run, String node, int gpu, long seconds) {

    public String text() {
        String length = seconds < 120 ? seconds + " s" : seconds / 60 + " min";
        return "GPU " + gpu + " of " + node + " has been idle for " + length;
    }
}
