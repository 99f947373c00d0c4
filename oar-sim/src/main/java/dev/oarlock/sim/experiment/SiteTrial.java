package dev.oarlock.sim.experiment;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.site.Access;
import dev.oarlock.core.site.Members;
import dev.oarlock.core.site.SiteFile;
import dev.oarlock.core.site.SiteFileReader;
import dev.oarlock.core.site.SiteRemarks;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Queue;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A site file, as far as a replay can try it: its queues, quotas, budgets, shares, tokens, node properties and default
 * projects. Jobs are not admitted again, so rules and members have no effect.
 *
 * @param before the site that the file was read against
 * @param setsNodes whether it says who owns the nodes
 */
public record SiteTrial(SiteFile site, Setup before, boolean setsNodes) {
    /** Refuses a file with mistakes, and names all of them. */
    public static SiteTrial read(Path file, Setup setup, Policies policies) throws IOException {
        byte[] contents;
        try (InputStream in = Files.newInputStream(file)) {
            contents = in.readNBytes(SiteFileReader.LONGEST + 1);
        } catch (IOException unreadable) {
            throw Refusal.notFound("cannot read " + file + "; name a file such as \"oar site export\" prints");
        }
        if (contents.length > SiteFileReader.LONGEST) {
            throw Refusal.pastLimit(file + " is longer than the limit of 1 MiB");
        }
        SiteRemarks remarks = new SiteRemarks(file.toString());
        SiteFile present = SiteFile.EMPTY
                .with(setup.quotas(), setup.fairShare().weights(), setup.entitlements())
                .withTokens(SiteFile.Named.listOf(setup.tokens()))
                .withQueues(setup.queues().stream()
                        .map(queue -> new SiteFile.QueueEntry(
                                queue.name(),
                                queue.priority(),
                                queue.policy(),
                                queue.namedPlacement().orElse(null),
                                true,
                                null,
                                Members.EVERYONE))
                        .toList());
        SiteFile site = SiteFileReader.read(contents, present, remarks);
        List<String> hosts = setup.nodes().stream().map(Hardware::name).toList();
        site.nodes()
                .forEach(node -> remarks.check(node, () -> {
                    if (hosts.stream().noneMatch(host -> isCalled(host, node.name()))) {
                        throw Refusal.notFound("there is no host " + Excerpt.of(node.name()) + "; "
                                + Spelling.hint(node.name(), hosts));
                    }
                }));
        site.queues().stream()
                .filter(queue -> !present.queues().contains(queue))
                .forEach(queue -> remarks.check(queue, () -> policies.policy(queue.policy())));
        remarks.refuseIfMistaken();
        return new SiteTrial(site, setup, remarks.hasSection("nodes"));
    }

    private static boolean isCalled(String host, String typed) {
        return (Spelling.key(host) + ".").startsWith(Spelling.key(typed) + ".");
    }

    Setup applyTo(Setup setup) {
        return setup.with()
                .queues(site.queues().stream().map(queue -> queue(queue, setup)).toList())
                .quotas(IntStream.range(0, site.quotas().size())
                        .mapToObj(at -> SiteFile.numbered(site.quotas().get(at), at + 1L))
                        .toList())
                .entitlements(site.entitlements(
                        setup.entitlements(),
                        IntStream.range(0, site.budgets().size())
                                .mapToObj(at -> site.budgets().get(at).withId(at + 1L))
                                .toList()))
                .fairShare(setup.fairShare().with(site.weights()))
                .tokens(SiteFile.Named.mapOf(site.tokens()))
                .nodes(setup.nodes().stream().map(this::node).toList())
                .build();
    }

    /** A policy that the file leaves as it was gives way to the one that is being compared. */
    private Queue queue(SiteFile.QueueEntry entry, Setup compared) {
        Queue wanted =
                new Queue(entry.name(), entry.priority(), entry.policy(), Absence.orEmpty(entry.placement()), true);
        boolean samePolicy = before.queues().stream()
                .anyMatch(was ->
                        was.withPriority(entry.priority()).withEnabled(true).equals(wanted));
        return compared.queues().stream()
                .filter(queue -> samePolicy && queue.name().equals(entry.name()))
                .findFirst()
                .map(queue -> queue.withPriority(entry.priority()))
                .orElse(wanted);
    }

    private Hardware node(Hardware node) {
        Map<String, String> properties = new TreeMap<>(node.properties());
        if (setsNodes) {
            properties.remove(Node.OWNED_BY);
        }
        site.nodes().stream()
                .filter(entry -> isCalled(node.name(), entry.name()))
                .forEach(entry -> properties.putAll(entry.value()));
        return new Hardware(node.name(), node.coresPerSocket(), node.memoryMb(), node.gpus(), properties);
    }

    /** Those that named no project go to their owner's default. */
    List<TraceJob> applyTo(List<TraceJob> jobs) {
        Access access = site.access();
        return jobs.stream()
                .map(trace -> {
                    Job job = trace.job();
                    return Spelling.same(job.project(), Access.NO_PROJECT)
                            ? new TraceJob(
                                    trace.name(),
                                    job.withProject(access.defaultOf(
                                            job.user(), before.entitlements().groupsOf(job.user()))),
                                    trace.run(),
                                    trace.reserved(),
                                    trace.recordedWait())
                            : trace;
                })
                .toList();
    }
}
