package dev.oarlock.cli.learning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import org.junit.jupiter.api.Test;

class LearnedQueueTest extends OnSharedCluster {
    @Test
    void realJobsRunInADqnQueueShortestFirstAndAreReplayedInShadow() {
        shell.ok("oarqueue --add learned --policy dqn");
        try {
            shell.occupy("-q learned -l host=ALL,walltime=0:30:0");
            long slow = shell.submit("-q learned -l host=ALL,walltime=10 'echo long >> order'");
            shell.submit("-q learned -l host=ALL,walltime=0:1:0 'echo short >> order'");
            shell.release();
            shell.reaches(slow, "Terminated");
            assertThat(shell.read("order")).isEqualTo("short\nlong\n");
            assertThat(shell.output("-q learned -l gpu=1 'echo $CUDA_VISIBLE_DEVICES'"))
                    .isNotBlank();

            assertThat(shell.ok("oarhistory"))
                    .startsWith("{\"oarlock_history\":1")
                    .contains("\"queue\":\"learned\"");
            assertThat(shell.ok("oarhistory --no-jobs").lines()).hasSize(1);
            assertThat(shell.ok("oar shadow learned fifo")).containsPattern("learned +dqn -> fifo +7 +4 ");
            assertThat(shell.ok("oarsql --csv 'SELECT policy, candidate FROM shadow_result'"))
                    .contains("dqn,fifo");
            shell.ok("oar shadow learned fifo --stop");

            shell.ok("oar model ppo --save whole.model && head -c 999 whole.model > cut.model");
            shell.ok("oar model site --add whole.model && oarqueue --change learned --policy site");
            assertThat(shell.refused("oar model site --add cut.model")).contains("cut.model is damaged");
            assertThat(shell.ok("oar model")).containsPattern("site +ppo .* learned");
            assertThat(shell.output("-q learned 'echo ran'")).isEqualTo("ran\n");
        } finally {
            shell.close();
            shell.ok("oarqueue --remove learned");
            shell.run("oar model site --remove");
        }
    }
}
