package dev.oarlock.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.doctor.Findings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The part of {@code oar selftest} for one node. First a job on each GPU looks around and leaves things behind. Then one
 * with little memory looks for those, and takes too much.
 */
final class NodeTrial {
    private final String host;
    private final JsonNode core;
    private final List<JsonNode> gpus;
    private final TrialJobs jobs;
    private List<String> probes = List.of();
    private List<String> hog = List.of();
    private Optional<String> refusal = Optional.empty();

    /** A line of the probe's output. Its verdict is ok, warn or fail, or "left" for a path that it has left behind. */
    private record ProbeLine(String verdict, String subject, String text) {}

    /** The core and the GPUs are as {@code oarnodes -J} gives them. */
    NodeTrial(JsonNode core, List<JsonNode> gpus, TrialJobs jobs) {
        this.host = core.path("host").asText();
        this.core = core;
        this.gpus = gpus;
        this.jobs = jobs;
    }

    private String unenforced() {
        return core.path("unenforced").asText();
    }

    private boolean takesJobs() {
        return core.path("reason").asText().isEmpty();
    }

    void submitFirst() throws IOException, InterruptedException {
        int usable = (int) gpus.stream()
                .filter(gpu -> gpu.path("reason").asText().isEmpty())
                .count();
        try {
            probes = takesJobs()
                    ? jobs.submit(
                            host,
                            usable > 0 ? "gpu=1/core=1" : "core=1",
                            Math.max(1, usable),
                            List.of("first", unenforced()))
                    : List.of();
        } catch (Refusal refused) {
            refusal = Optional.ofNullable(refused.getMessage());
        }
    }

    void submitSecond() throws IOException, InterruptedException {
        List<String> left = lines(probes).stream()
                .filter(line -> line.verdict().equals("left"))
                .map(line -> line.text())
                .toList();
        if (!left.isEmpty()) {
            hog = jobs.submit(
                    host,
                    "core=1,mem=64M",
                    1,
                    Stream.concat(Stream.of("second", unenforced()), left.stream())
                            .toList());
        }
    }

    private Set<ProbeLine> lines(List<String> ids) throws IOException {
        Set<ProbeLine> lines = new LinkedHashSet<>();
        for (String id : ids) {
            jobs.output(id).stream()
                    .map(line -> List.of(line.split("\\|", 3)))
                    .filter(line -> line.size() == 3)
                    .forEach(cells -> lines.add(new ProbeLine(cells.get(0), cells.get(1), cells.get(2))));
        }
        return lines;
    }

    private List<JsonNode> ended(List<String> ids) throws IOException, InterruptedException {
        List<JsonNode> ended = new ArrayList<>();
        for (String id : ids) {
            jobs.ended(id).ifPresent(ended::add);
        }
        return ended;
    }

    void report(Findings findings) throws IOException, InterruptedException {
        List<JsonNode> ran = ended(probes);
        Optional<JsonNode> failed =
                ran.stream().filter(job -> job.path("exit_code").asInt(1) != 0).findFirst();
        if (refusal.isPresent()) {
            findings.fail(host, "its job was refused: " + refusal.get());
        } else if (ran.isEmpty()) {
            findings.warn(
                    host,
                    "not checked: "
                            + (takesJobs()
                                    ? "its jobs did not start in time; try again with a longer --wait"
                                    : core.path("reason").asText()));
        } else if (failed.isPresent() || lines(probes).isEmpty()) {
            findings.fail(
                    host,
                    failed.map(job -> "a job failed: " + job.path("reason").asText())
                            .orElse("its jobs' output is not here"),
                    "Run this in a folder that the node shares, as a user who has an account there.");
        } else {
            for (ProbeLine line :
                    lines(Stream.concat(probes.stream(), hog.stream()).toList())) {
                String text = line.subject() + ": " + line.text();
                switch (line.verdict()) {
                    case "ok" -> findings.ok(host, text);
                    case "warn" -> findings.warn(host, text);
                    case "fail" -> findings.fail(host, text);
                    default -> {}
                }
            }
            memory(findings);
            usage(ran, findings);
            gpusLeftOut(ran, findings);
            if (!gpus.isEmpty()
                    && gpus.stream()
                            .noneMatch(gpu -> gpu.path("reason").asText().isEmpty())) {
                findings.fail(host, "none of its GPUs can take a job");
            }
        }
    }

    private void memory(Findings findings) throws IOException, InterruptedException {
        List<JsonNode> ended = ended(hog);
        if (ended.isEmpty()) {
            findings.warn(host, "memory and clean-up: not checked, since that job did not start in time");
        } else if (unenforced().contains("memory")) {
            findings.warn(host, "memory: not checked: this node cannot hold a job to its memory");
        } else if (ended.get(0).path("events").findValuesAsText("type").contains("OUT_OF_MEMORY")) {
            findings.ok(host, "memory: a job is stopped at its limit");
        } else {
            findings.fail(host, "memory: a job of 64 MB that took 200 MB was not stopped for it");
        }
    }

    private void usage(List<JsonNode> ran, Findings findings) {
        if (ran.stream().anyMatch(job -> job.at("/usage/cpu_seconds").asDouble() <= 0)) {
            findings.fail(host, "usage: a job that kept its core busy shows no CPU time");
        } else if (ran.stream()
                .anyMatch(job -> job.at("/usage/gpus").asDouble() > 0
                        && !job.at("/usage/busy_gpus").isNumber())) {
            findings.warn(
                    host, "usage: CPU time is measured, and the GPU's load is not, as on a virtual node or with MIG");
        } else {
            findings.ok(host, "usage: what a job uses is measured");
        }
    }

    private void gpusLeftOut(List<JsonNode> ran, Findings findings) {
        Set<String> tried = ran.stream()
                .flatMap(job -> job.path("assigned_gpus").findValuesAsText("index").stream())
                .collect(Collectors.toSet());
        for (JsonNode gpu : gpus) {
            String reason = gpu.path("reason").asText();
            if (!tried.contains(gpu.path("index").asText())) {
                findings.warn(
                        host,
                        "GPU " + gpu.path("index").asText() + ": not checked: "
                                + (reason.isEmpty() ? "it was busy, or no core was free beside it" : reason));
            }
        }
    }
}
