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
            Shell root = cluster.shell();
            Shell nobody = root.as("nobody");
            cluster.up("--nodes 1 --cores 1");
            assertThat(root.ok("oarqueue --list")).containsPattern("default\\s+priority = 2\\s+scheduler = dqn");

            long first = root.occupy("");
            List<Long> sweep = root.submitAll("--array 4 true");
            long newcomer = nobody.submit("true");
            assertThat(root.ok("oarstat --why " + sweep.get(0)))
                    .contains("Fair share puts job " + newcomer + " before it", "root had 100%");
            root.ok("oar front " + sweep.get(3));
            root.release();

            root.reaches(sweep.get(2), "Terminated");
            assertThat(root.ok("oarsql --csv 'SELECT job_id FROM run ORDER BY id'")
                            .lines()
                            .skip(1)
                            .map(Long::valueOf))
                    .containsExactly(first, sweep.get(3), newcomer, sweep.get(0), sweep.get(1), sweep.get(2));
        }
    }
}
