package dev.oarlock.cli.learning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A contest between real users on a new site, with no setting changed. */
class FairShareTest {
    @Test
    void aNewcomerPassesASweepWhichKeepsItsOrderAndAnAdministratorPassesBoth() {
        try (LiveCluster cluster = new LiveCluster()) {
            Shell admin = cluster.shell();
            Shell sweeper = admin.as("daemon");
            Shell newcomer = admin.as("nobody");
            cluster.up("--nodes 1 --cores 1");
            assertThat(admin.ok("oarqueue --list")).containsPattern("default\\s+priority = 2\\s+scheduler = dqn");
            admin.ok("touch order && chmod 666 order");

            sweeper.occupy("");
            List<Long> sweep = sweeper.submitAll("--array 4 'echo sweep$OAR_ARRAY_INDEX >> order'");
            newcomer.submit("'echo newcomer >> order'");
            assertThat(sweeper.ok("oarstat --why " + sweep.get(0))).contains("Fair share puts job", "daemon had 100%");
            admin.ok("oar front " + sweep.get(3));
            admin.release();

            admin.reaches(sweep.get(2), "Terminated");
            assertThat(admin.read("order").lines()).containsExactly("sweep4", "newcomer", "sweep1", "sweep2", "sweep3");
        }
    }
}
