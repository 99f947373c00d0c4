package dev.oarlock.sim.command;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.sim.experiment.PolicyChoice;
import dev.oarlock.sim.experiment.ReplayInput;
import dev.oarlock.sim.experiment.ReplayVariant;
import dev.oarlock.sim.experiment.Study;
import dev.oarlock.sim.experiment.WhatIf;
import dev.oarlock.sim.report.CsvReport;
import dev.oarlock.sim.report.JsonReport;
import dev.oarlock.sim.report.StudyNotes;
import dev.oarlock.sim.report.TextReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code oarsim compare} command. */
@Command(
        name = "compare",
        description = "Replay a workload under several policies, or with and without a change.",
        footer = {
            "%nExamples: oarsim compare --trace live --html report.html",
            "          oarsim compare --trace live --add-gpus 8"
        })
public final class CompareCommand implements Callable<Integer> {
    private static final List<String> USUAL =
            List.of("current", "dqn", "fairshare", "easy", "conservative", "saf", "sjf", "fifo");

    private final Terminal terminal;

    @Mixin
    private InputOptions inputOptions = new InputOptions();

    @Option(
            names = {"--policies", "--policy"},
            paramLabel = "P[:X]",
            split = ",",
            description =
                    "Policies, each perhaps with a placement. The default is current,dqn,fairshare,easy,conservative,saf,sjf,fifo, and for a what-if only current.")
    private List<String> named = new ArrayList<>();

    @Option(names = "--placement", paramLabel = "X", description = "The placement of the policies that name none.")
    private @Nullable String placement;

    @Mixin
    private PolicyOptions policyOptions = new PolicyOptions();

    @Mixin
    private WhatIfOptions whatIfOptions = new WhatIfOptions();

    @Mixin
    private DataOptions dataOptions = new DataOptions();

    @Mixin
    private StudyOptions studyOptions = new StudyOptions();

    @Option(names = "--json", description = "Print JSON in place of the table.")
    private boolean json;

    @Option(names = "--csv", description = "Print CSV in place of the table.")
    private boolean csv;

    @Mixin
    private ReportOptions reports = new ReportOptions();

    public CompareCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (json && csv) {
            throw Refusal.malformed("--json and --csv both print to standard output; keep one");
        }
        Policies policies = policyOptions.load();
        Terminal.checkOutputs(policyOptions.filesAnd(inputOptions.files()), reports.perUser, reports.html);
        List<PolicyChoice> chosen = choices(named, policies);
        ReplayInput read = inputOptions.read(policies, terminal);
        WhatIf whatIf = whatIfOptions.on(read, policies);
        ReplayInput input = whatIf.restrict(read, policies);
        if (chosen.isEmpty()) {
            List<String> usual = whatIf.isEmpty() && !dataOptions.isWanted() ? USUAL : USUAL.subList(0, 1);
            chosen = choices(
                    Stream.concat(usual.stream(), policyOptions.modelNames().stream())
                            .toList(),
                    policies);
        }
        Map<String, ReplayVariant> variants = new LinkedHashMap<>();
        for (PolicyChoice choice : chosen) {
            ReplayVariant unchanged = ReplayVariant.of(choice, input.setup(), input.jobs());
            Stream.of(unchanged, whatIf.applyTo(unchanged))
                    .flatMap(variant -> dataOptions.spread(variant, input).stream())
                    .forEach(variant -> variants.putIfAbsent(variant.label(), variant));
        }
        policyOptions.checkModelsAreUsed(variants.values());
        report(studyOptions.run(input, List.copyOf(variants.values()), policies, terminal));
        return 0;
    }

    private List<PolicyChoice> choices(List<String> typed, Policies policies) {
        return typed.stream()
                .map(one -> PolicyChoice.parse(
                        placement == null || one.contains(":") ? one : one + ":" + placement, policies))
                .toList();
    }

    private void report(Study study) throws IOException {
        reports.write(study, terminal);
        if (json) {
            JsonReport.writeAll(study, terminal.out());
        } else if (csv) {
            StudyNotes.records(study.input().trace()).forEach(terminal::notice);
            StudyNotes.omissions(study.input()).forEach(terminal::notice);
            CsvReport.writeFigures(study, terminal.out());
        } else {
            terminal.out().print(TextReport.of(study));
        }
    }
}
