package dev.oarlock.server.state;

/**
 * Why a node or a GPU takes no new jobs. Each party lifts only its own drain, by setting its reason to empty.
 *
 * @param byAdministrator their reason
 * @param byHealth what a health check found
 */
public record Drain(String byAdministrator, String byHealth) {
    public static final Drain NONE = new Drain("", "");

    public boolean isOn() {
        return !equals(NONE);
    }

    public String reason() {
        return byAdministrator + (byAdministrator.isEmpty() || byHealth.isEmpty() ? "" : "; ") + byHealth;
    }
}
