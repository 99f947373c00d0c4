package dev.oarlock.sim.command;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.sim.experiment.PolicyChoice;
import dev.oarlock.sim.experiment.ReplayInput;
import dev.oarlock.sim.experiment.ReplayVariant;
import dev.oarlock.sim.experiment.Study;
import dev.oarlock.sim.experiment.WhatIf;
import dev.oarlock.sim.report.CsvReport;
import dev.oarlock.sim.report.JsonReport;
import dev.oarlock.sim.report.TextReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code oarsim replay} command. */
@Command(
        name = "replay",
        description = "Replay a workload under one policy.",
        footer = "%nExample: oarsim replay --trace log.swf.gz --policy easy")
public final class ReplayCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    private InputOptions inputOptions = new InputOptions();

    @Option(
            names = "--policy",
            paramLabel = "P",
            description =
                    "The policy of every queue. The default is that of --model, or else 'current': what a history's queues have, or else a new site's default.")
    private @Nullable String policy;

    @Option(
            names = "--placement",
            paramLabel = "X",
            description = "How nodes are chosen. The default is the policy's own way.")
    private @Nullable String placement;

    @Mixin
    private PolicyOptions policyOptions = new PolicyOptions();

    @Mixin
    private WhatIfOptions whatIfOptions = new WhatIfOptions();

    @Mixin
    private StudyOptions studyOptions = new StudyOptions();

    @Option(names = "--json", description = "Print one JSON object.")
    private boolean json;

    @Option(names = "--starts", paramLabel = "OUT.csv", description = "Write id,start,hosts for every job.")
    private @Nullable Path starts;

    @Mixin
    private ReportOptions reports = new ReportOptions();

    public ReplayCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Policies policies = policyOptions.load();
        Terminal.checkOutputs(policyOptions.filesAnd(inputOptions.files()), starts, reports.perUser, reports.html);
        String name = policy != null
                ? policy
                : policyOptions.modelNames().stream().findFirst().orElse(PolicyChoice.CURRENT.policy());
        PolicyChoice choice = PolicyChoice.parse(placement == null ? name : name + ":" + placement, policies);
        ReplayInput read = inputOptions.read(policies, terminal);
        WhatIf whatIf = whatIfOptions.on(read, policies);
        ReplayInput input = whatIf.restrict(read, policies);
        ReplayVariant variant = whatIf.applyTo(ReplayVariant.of(choice, input.setup(), input.jobs()));
        policyOptions.checkModelsAreUsed(List.of(variant));
        Study study = studyOptions.run(input, List.of(variant), policies, terminal);
        if (starts != null) {
            terminal.write(
                    starts, out -> CsvReport.writeStarts(study.results().get(0).schedule(), out));
        }
        reports.write(study, terminal);
        if (json) {
            JsonReport.writeOne(study, terminal.out());
        } else {
            terminal.out().print(TextReport.of(study));
        }
        return 0;
    }
}
