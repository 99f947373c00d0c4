package dev.oarlock.sim.command;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.PowerModel;
import dev.oarlock.core.replay.Score;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.sim.experiment.PolicyChoice;
import dev.oarlock.sim.experiment.ReplayInput;
import dev.oarlock.sim.experiment.ReplayResult;
import dev.oarlock.sim.experiment.ReplayRunner;
import dev.oarlock.sim.experiment.ReplayVariant;
import dev.oarlock.sim.experiment.Study;
import dev.oarlock.sim.report.StudyNotes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options for the seed, the power model and the score, and the running of the replays under them. */
public final class StudyOptions {
    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "For policies that draw random numbers. The default is 1.")
    private long seed = 1;

    @Option(
            names = "--power",
            paramLabel = "PART=WATTS",
            split = ",",
            description =
                    "The power model. The default is core-idle=3,core-busy=10,gpu-idle=50,gpu-busy=300,empty-node=1.")
    private Map<String, Double> power = new LinkedHashMap<>();

    @Option(
            names = "--weights",
            paramLabel = "PART=WEIGHT",
            split = ",",
            description =
                    "The score's weights. The default is completion=20,utilisation=20,response=20,energy=20,queue=20.")
    private Map<String, Double> weights = new LinkedHashMap<>();

    @Option(names = "--no-score", description = "Leave out the score, and the replay under easy that it needs.")
    private boolean noScore;

    public Study run(ReplayInput input, List<ReplayVariant> variants, Policies policies, Terminal terminal)
            throws InterruptedException {
        ReplayRunner runner = new ReplayRunner(policies, seed, power());
        Score score = weights();
        List<ReplayVariant> all = new ArrayList<>(variants);
        ReplayVariant easy = ReplayVariant.of(PolicyChoice.EASY, input.setup(), input.jobs());
        int baseline = all.stream().map(ReplayVariant::label).toList().indexOf(easy.label());
        if (baseline < 0 && !noScore) {
            baseline = all.size();
            all.add(easy);
        }
        long began = System.nanoTime();
        List<ReplayResult> results =
                runner.run(all, done -> terminal.progress(done, (System.nanoTime() - began) / 1e9));
        terminal.clearProgress();
        Study study = new Study(
                input,
                results.subList(0, variants.size()),
                noScore ? Optional.empty() : Optional.of(results.get(baseline).metrics()),
                score,
                runner);
        StudyNotes.warnings(study).forEach(terminal::notice);
        return study;
    }

    private PowerModel power() {
        check("--power", power, List.of("core-idle", "core-busy", "gpu-idle", "gpu-busy", "empty-node"));
        PowerModel usual = PowerModel.DEFAULT;
        return new PowerModel(
                power.getOrDefault("core-idle", usual.coreIdle()),
                power.getOrDefault("core-busy", usual.coreBusy()),
                power.getOrDefault("gpu-idle", usual.gpuIdle()),
                power.getOrDefault("gpu-busy", usual.gpuBusy()),
                power.getOrDefault("empty-node", usual.emptyNode()));
    }

    private Score weights() {
        check("--weights", weights, List.of("completion", "utilisation", "response", "energy", "queue"));
        Score usual = Score.EVEN;
        return new Score(
                weights.getOrDefault("completion", usual.completion()),
                weights.getOrDefault("utilisation", usual.utilisation()),
                weights.getOrDefault("response", usual.response()),
                weights.getOrDefault("energy", usual.energy()),
                weights.getOrDefault("queue", usual.queue()));
    }

    private static void check(String option, Map<String, Double> given, List<String> known) {
        given.forEach((part, value) -> {
            if (!known.contains(part)) {
                throw Refusal.malformed(
                        option + " has no part " + Excerpt.of(part) + "; " + Spelling.hint(part, known));
            }
            if (!(value >= 0 && value <= 1e6)) {
                throw Refusal.malformed(option + " has " + part + "=" + value + "; give a number from 0 to 1000000");
            }
        });
    }
}
