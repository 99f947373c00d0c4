package dev.oarlock.server.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.server.admin.Administration;
import dev.oarlock.server.admin.AdmissionRules;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.rig.Rig;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** An administrator who changes the site under the jobs' feet, and users whose jobs recur. */
final class RandomAdministration {
    private static final List<List<String>> RULES = List.of(
            List.of("gpus > 0", "cap walltime=100s"),
            List.of("hosts > 1", "set queue=fast"),
            List.of("user = 'eve'", "set type=requeue"),
            List.of("cores = 1 AND gpus = 0", "require rack = 'a'"),
            List.of("jobs > 30", "refuse"));

    private final Rig rig;
    private final Random random;

    RandomAdministration(Rig rig, Random random) {
        this.rig = rig;
        this.random = random;
    }

    void act() {
        Administration site = rig.administration();
        try {
            CompletableFuture<?> answer = switch (random.nextInt(60)) {
                case 0, 1 -> recur();
                case 2 -> addRule(RULES.get(random.nextInt(RULES.size())));
                case 3 -> site.quotas().weigh("user", "bob", 1 + random.nextInt(3), null);
                case 4 ->
                    site.quotas()
                            .set(
                                    new Scope("eve", Scope.ALL, "fast"),
                                    null,
                                    Map.of(Quota.Measure.JOBS, 1L + random.nextInt(3)));
                case 5 -> planMaintenance();
                case 6 -> site.names().setTokens("matlab", count -> count + 1);
                default -> CompletableFuture.completedFuture(true);
            };
            rig.get(answer);
        } catch (Refusal refusal) {
            assertThat(refusal.kind()).isNotIn(Refusal.Kind.UNAVAILABLE, Refusal.Kind.MALFORMED);
        }
    }

    void endRecurrences() {
        rig.state()
                .rules()
                .recurrences()
                .forEach(row -> rig.get(rig.service().recurrences().remove(Rig.ADMIN, row.id())));
    }

    private CompletableFuture<?> recur() {
        boolean reserves = random.nextBoolean();
        JobRequest job = Rig.job(
                        random.nextBoolean() ? "core=2,walltime=60s" : "gpu=1,walltime=90s",
                        "sleep " + random.nextInt(100))
                .build();
        return rig.service()
                .recurrences()
                .add(Rig.BOB, job, reserves ? "*/20 0-1 1 * *" : "*/4 * * * *", reserves, notice -> {});
    }

    private CompletableFuture<?> addRule(List<String> rule) {
        return rig.administration()
                .admission()
                .add(new AdmissionRules.RuleEdit(
                        Optional.of(random.nextInt(3)),
                        Optional.empty(),
                        Optional.of(rule.get(0)),
                        Optional.of(rule.get(1)),
                        Optional.of("so")));
    }

    private CompletableFuture<?> planMaintenance() {
        long start = rig.now() + random.nextInt(600);
        return rig.administration()
                .maintenance()
                .add(List.of("node" + (1 + random.nextInt(4))), start, start + 100, "", false);
    }
}
