package dev.oarlock.cli.slurm.submit;

import dev.oarlock.cli.slurm.SlurmFeatures;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.wire.relay.ParserPool;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** Opens the readers of this package to the fuzzer. */
public final class BatchScripts {
    private static final CommandLine PARSER = ParserPool.create(new Sbatch());
    private static final RunSpec.HostShare HOST = new RunSpec.HostShare(
            "n1",
            Collections.nCopies(4, new RunSpec.BoundCore(0, 1, 1)),
            List.of(new RunSpec.BoundGpu(0, "a", 1000), new RunSpec.BoundGpu(1, "b", 1000)),
            1024,
            Map.of("gpu_model", "A100"));

    private BatchScripts() {}

    /** Its options go as far as they can with no cluster: to the shape of a step. */
    public static void read(byte[] bytes) {
        SlurmOptions options =
                BatchScript.options("script", bytes, PARSER, notice -> {}).checked();
        options.timeLimit();
        MailOptions.notification(options, "ann");
        options.read(SlurmOption.OUTPUT, typed -> FilePattern.ofScript(typed, "ann", "name", true));
        options.read(SlurmOption.CONSTRAINT, typed -> SlurmFeatures.constraint(List.of(), typed));
        ExportChoice.parse(options.text(SlurmOption.EXPORT)).select(Map.of("A", "1"), notice -> {});
        StepShape.of(options, SlurmJob.PLAIN, List.of(HOST), List.of())
                .nodes()
                .forEach(node -> node.gpusOf(node.tasks() - 1));
    }
}
