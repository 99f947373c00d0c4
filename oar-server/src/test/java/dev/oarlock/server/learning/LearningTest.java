package dev.oarlock.server.learning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.policies.learned.ModelFile;
import dev.oarlock.policies.learned.ShippedPolicy;
import dev.oarlock.server.admin.Queues;
import dev.oarlock.server.results.Shadow;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LearningTest {
    private static final byte[] MODEL = ModelFile.write(new ShippedPolicy.Ppo().model());
    private static final long DAY = 86_400;

    @TempDir
    Path folder;

    private Rig rig(Backend backend) {
        return new Rig(folder, backend.setting(), ClusterFile.uniform(1, 1, 0));
    }

    private static void setPolicy(Rig rig, String policy) {
        Queues.QueueEdit change =
                new Queues.QueueEdit(Optional.empty(), Optional.of(policy), Optional.empty(), Optional.empty());
        rig.get(rig.service().administration(Rig.ADMIN).queues().change("default", change));
    }

    /** Returns how long a short job waited that came after a long one, while a third ran. */
    private static long waitOfTheShortJob(Rig rig) {
        rig.submit("core=1,walltime=0:1:40", "sleep 100");
        rig.submit("core=1,walltime=2", "sleep 7000");
        long id = rig.submit("core=1,walltime=0:1:0", "sleep 50");
        rig.advance(8000);
        return rig.stored(id).startTime() - rig.stored(id).submitTime();
    }

    @ParameterizedTest
    @EnumSource(Backend.class)
    void aModelServesAQueueAndOutlivesARestartAndABadReplacement(Backend backend) throws IOException {
        try (Rig rig = rig(backend)) {
            rig.scheduler().models().add(Rig.ADMIN, "site", "site.model", MODEL);
            setPolicy(rig, "site");
            rig.restart(1);
            Models models = rig.scheduler().models();

            assertThatThrownBy(() -> models.add(Rig.ADMIN, "site", "new.model", Arrays.copyOf(MODEL, 500)))
                    .hasMessageStartingWith("new.model is damaged");
            assertThatThrownBy(() -> models.add(Rig.ANN, "site", "new.model", MODEL))
                    .hasMessageContaining("only an administrator");
            assertThatThrownBy(() -> models.add(Rig.ADMIN, "easy", "new.model", MODEL))
                    .hasMessageContaining("is taken");
            assertThatThrownBy(() -> models.remove(Rig.ADMIN, "site"))
                    .hasMessageContaining("the queue default uses site");
            assertThat(waitOfTheShortJob(rig)).isEqualTo(100);

            setPolicy(rig, "easy");
            models.remove(Rig.ADMIN, "site");
            rig.restart(1);
            assertThat(rig.service().policies().policyNames()).doesNotContain("site");
        }
    }

    @Test
    void aModelThatWasDamagedInTheDatabaseLeavesItsQueueToEasy() throws IOException {
        try (Rig rig = Rig.of(folder, 1, 1, 0)) {
            rig.scheduler().models().add(Rig.ADMIN, "site", "site.model", MODEL);
            setPolicy(rig, "site");
            rig.database()
                    .jdbi()
                    .useHandle(handle -> handle.execute("UPDATE model SET contents = LEFT(contents, 400)"));
            rig.restart(1);

            assertThat(waitOfTheShortJob(rig)).isEqualTo(7100);
            assertThat(rig.history().siteEvents(0).toString()).contains("site is damaged", "planned with easy");
        }
    }

    @ParameterizedTest
    @EnumSource(Backend.class)
    void aCandidateIsComparedOnceADayAndTheQueueKeepsItsPolicy(Backend backend) throws IOException {
        try (Rig rig = rig(backend)) {
            setPolicy(rig, "fifo");
            rig.scheduler().shadows().start(Rig.ADMIN, new Shadow("default", "dqn", 7));
            assertThat(waitOfTheShortJob(rig)).isEqualTo(7100);
            rig.scheduler().shadows().compareThoseDue();
            rig.restart(1);
            Shadows shadows = rig.scheduler().shadows();
            shadows.compareThoseDue();

            assertThat(shadows.resultsSince(0)).singleElement().satisfies(result -> {
                assertThat(result.policy() + " " + result.jobs()).isEqualTo("fifo 3");
                assertThat(result.own().maxWait()).isEqualTo(7100);
                assertThat(result.tried().maxWait()).isLessThan(7100);
            });
            rig.advance(DAY);
            shadows.compareThoseDue();
            shadows.stop(Rig.ADMIN, "default", "dqn");
            rig.advance(DAY);
            shadows.compareThoseDue();
            assertThat(shadows.resultsSince(0)).hasSize(2);
            assertThat(rig.state().rules().queue("default").policy()).isEqualTo("fifo");
        }
    }
}
