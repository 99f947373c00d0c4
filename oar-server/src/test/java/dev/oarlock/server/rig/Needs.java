package dev.oarlock.server.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** What a test needs of the machine. */
public final class Needs {
    private Needs() {}

    /** Skips the test with a notice if the thing is missing, except in CI, where that is a failure. */
    public static void present(boolean present, String what) {
        if (!present) {
            assertThat(System.getenv("CI")).as("CI must have %s", what).isNull();
            System.err.println("Skipped: this test needs " + what);
        }
        assumeTrue(present, "needs " + what);
    }
}
