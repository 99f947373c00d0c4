package dev.oarlock.wire.relay;

/** What {@code --version} prints. */
public final class Version {
    /** Programs that drive OAR take the fourth word as the version of the commands that they can rely on. */
    public static final String LINE = "OAR version : 2.5.9 (Oarlock 1.1.0)";

    private Version() {}
}
