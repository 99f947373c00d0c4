package dev.oarlock.cli.harness;

import org.junit.jupiter.api.AfterEach;

/** A base for tests that each get a fresh folder on the shared cluster, and leave no job behind. */
public abstract class OnSharedCluster {
    protected final Shell shell = LiveCluster.shared().shell();

    @AfterEach
    protected void deleteJobs() {
        shell.close();
    }
}
