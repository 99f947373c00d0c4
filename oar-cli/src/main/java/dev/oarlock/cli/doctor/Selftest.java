package dev.oarlock.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.cli.backend.Installation;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.doctor.Findings;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "selftest",
        description =
                "Prove the cluster with short real jobs on each node, and say what could not be checked. The jobs run as you, in a new folder of the current one.",
        footer = {
            "  oar selftest                    every node",
            "  oar selftest gpu3               one node",
            "  oar selftest --save smi.txt     also keep what nvidia-smi says on this host"
        })
public final class Selftest implements Callable<Integer> {

    @Parameters(paramLabel = "HOST", description = "Only these nodes.")
    private List<String> hosts = new ArrayList<>();

    @Option(
            names = "--wait",
            paramLabel = "SECONDS",
            description = "How long a job may wait for a busy node (default: 30).")
    private int patience = 30;

    @Option(
            names = "--save",
            paramLabel = "FILE",
            description =
                    "Write this host's raw nvidia-smi answers there, for a bug report. They name its GPUs' serial numbers and processes.")
    private @Nullable Path save;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (save != null) {
            ProcessBuilder agent =
                    Installation.command("oar", "agent", "--show-gpus").redirectErrorStream(true);
            Installation.namedDirectory()
                    .or(Installation::personalDirectory)
                    .ifPresent(directory -> agent.command().addAll(List.of("--dir", directory.toString())));
            try (OutputStream file = new FileOutputStream(save.toFile())) {
                agent.start().getInputStream().transferTo(file);
            }
            System.out.println("What nvidia-smi says is in " + save + ".");
        }
        List<NodeTrial> trials;
        try (TrialJobs jobs = new TrialJobs(Duration.ofSeconds(patience))) {
            trials = trials(jobs);
            for (NodeTrial trial : trials) {
                trial.submitFirst();
            }
            jobs.await();
            for (NodeTrial trial : trials) {
                trial.submitSecond();
            }
            jobs.await();
            Findings findings = new Findings(System.out);
            for (NodeTrial trial : trials) {
                trial.report(findings);
            }
            if (findings.status() == 0 && !jobs.anyRan()) {
                findings.fail("cluster", "no job ran, so nothing is proved");
            } else if (findings.status() != 0) {
                System.out.println("The jobs' files are kept in " + jobs.keep() + ".");
            }
            return findings.status();
        }
    }

    private List<NodeTrial> trials(TrialJobs jobs) throws IOException, InterruptedException {
        JsonNode gpus = jobs.json(Stream.concat(Stream.of("oarnodes", "-J", "--gpus", "--"), hosts.stream())
                .toList());
        Map<String, NodeTrial> byHost = new LinkedHashMap<>();
        for (JsonNode core : jobs.json(
                Stream.concat(Stream.of("oarnodes", "-J", "--"), hosts.stream()).toList())) {
            byHost.computeIfAbsent(
                    core.path("host").asText(),
                    host -> new NodeTrial(
                            core,
                            gpus.valueStream()
                                    .filter(gpu -> gpu.path("host").asText().equals(host))
                                    .toList(),
                            jobs));
        }
        hosts.stream().filter(host -> !byHost.containsKey(host)).findFirst().ifPresent(host -> {
            throw Refusal.notFound("there is no host " + Excerpt.of(host) + "; oarnodes -l lists them");
        });
        if (byHost.isEmpty()) {
            throw Refusal.wrongState("the cluster has no nodes; add one with: oar join-token");
        }
        return List.copyOf(byHost.values());
    }
}
