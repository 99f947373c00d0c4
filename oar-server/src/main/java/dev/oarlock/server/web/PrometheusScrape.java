package dev.oarlock.server.web;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.server.service.JobCounters;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.GpuCounts;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.server.view.Overview;
import dev.oarlock.server.view.QueueView;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One scrape by Prometheus. Names of users and projects are shown only to a caller with a token. */
final class PrometheusScrape {
    private static final long MIB = 1 << 20;

    private final List<MetricSnapshot> families = new ArrayList<>();

    private PrometheusScrape() {}

    static Reply scrape(SchedulerService service, boolean withUsers) {
        PrometheusScrape metrics = new PrometheusScrape();
        Overview overview = service.overview();
        List<JobView> jobs = service.jobs().unfinished();
        metrics.jobs(jobs, service.jobs().forecast(), overview);
        metrics.nodes(overview.nodes());
        metrics.gpus(overview.nodes());
        metrics.activity(service.counters());
        if (withUsers) {
            metrics.users(jobs);
        }
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, new MetricSnapshots(metrics.families));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Reply(200, PrometheusTextFormatWriter.CONTENT_TYPE, text.toByteArray());
    }

    private void jobs(List<JobView> jobs, Forecast forecast, Overview overview) {
        Map<Labels, Double> counts = new HashMap<>();
        Map<Labels, Double> longest = new HashMap<>();
        for (QueueView queue : overview.queues()) {
            Stream.of("Waiting", "Running")
                    .forEach(state -> counts.put(Labels.of("queue", queue.name(), "state", state), 0.0));
            longest.put(Labels.of("queue", queue.name()), 0.0);
        }
        for (JobView job : jobs) {
            counts.merge(Labels.of("queue", job.queue(), "state", job.state().text()), 1.0, Double::sum);
            if (job.state() == JobState.WAITING && !job.isReservation()) {
                longest.merge(Labels.of("queue", job.queue()), (double) (overview.now() - job.submitTime()), Math::max);
            }
        }
        Map<Labels, Double> reasons = new HashMap<>();
        forecast.predictions()
                .values()
                .forEach(prediction -> reasons.merge(
                        Labels.of("reason", prediction.reason().kind().name().toLowerCase(Locale.ROOT)),
                        1.0,
                        Double::sum));
        gauge("jobs", "Unfinished jobs.", counts);
        gauge("longest_wait_seconds", "The age of the oldest waiting job.", longest);
        gauge("waiting_jobs", "Jobs that have not started, by why not.", reasons);
    }

    private void nodes(List<NodeView> all) {
        Map<Labels, Double> states = new HashMap<>();
        Stream.of("Alive", "Absent", "Suspected", "Dead").forEach(state -> states.put(Labels.of("state", state), 0.0));
        Map<Labels, NodeView> nodes = new HashMap<>();
        for (NodeView node : all) {
            states.merge(Labels.of("state", node.state()), 1.0, Double::sum);
            nodes.put(Labels.of("node", node.name()), node);
        }
        gauge("nodes", "Nodes.", states);
        gauge(
                "node_available",
                "1 if the node takes new jobs.",
                nodes,
                node -> node.reason().isEmpty() ? 1 : 0);
        gauge("node_cores", "Cores.", nodes, NodeView::cores);
        gauge("node_allocated_cores", "Cores that jobs hold.", nodes, node -> node.held(Pool.Kind.CORES));
        gauge("node_busy_cores", "Cores that compute.", nodes, NodeView::busyCores);
        gauge(
                "node_memory_bytes",
                "Memory for jobs.",
                nodes,
                node -> bytes(node.hardware().memoryMb()));
        gauge(
                "node_allocated_memory_bytes",
                "Memory that jobs hold.",
                nodes,
                node -> bytes(node.held(Pool.Kind.MEMORY)));
        gauge("node_used_memory_bytes", "Memory in use.", nodes, node -> bytes(node.usedMemoryMb()));
    }

    private void gpus(List<NodeView> nodes) {
        Map<Labels, NodeView.GpuView> gpus = new HashMap<>();
        nodes.forEach(node -> node.gpus()
                .forEach(gpu -> gpus.put(
                        Labels.of(
                                "node",
                                node.name(),
                                "gpu",
                                Integer.toString(gpu.index()),
                                "model",
                                gpu.device().model()),
                        gpu)));
        gauge("gpu_allocated_ratio", "The part of the GPU that jobs hold.", gpus, NodeView.GpuView::allocated);
        gauge("gpu_busy_ratio", "The part of the time that it computes.", gpus, NodeView.GpuView::busy);
        gauge(
                "gpu_used_memory_bytes",
                "Its memory in use.",
                gpus,
                gpu -> bytes(gpu.load().memoryMb()));
        gauge("gpu_power_watts", "What it draws.", gpus, NodeView.GpuView::watts);
        gauge(
                "gpu_drained",
                "1 if it takes no new jobs.",
                gpus,
                gpu -> gpu.drained().isEmpty() ? 0 : 1);
    }

    private void users(List<JobView> jobs) {
        Map<Labels, Amounts> held = new HashMap<>();
        for (JobView job : jobs) {
            if (job.state().holdsResources()) {
                held.merge(Labels.of("user", job.user(), "project", job.project()), job.amounts(), Amounts::plus);
            }
        }
        gauge("user_cores", "Cores that a user's jobs hold.", held, Amounts::cores);
        gauge("user_gpus", "GPUs that a user's jobs hold.", held, amounts -> GpuCounts.of(amounts.gpuThousandths()));
    }

    private void activity(JobCounters activity) {
        Map<Labels, Long> ended = new HashMap<>();
        activity.ended()
                .forEach((cause, count) -> ended.put(Labels.of("cause", cause.toLowerCase(Locale.ROOT)), count));
        counter("jobs_started", "Jobs that got their resources.", Map.of(Labels.EMPTY, activity.started()));
        counter("waited_seconds", "How long those jobs had waited.", Map.of(Labels.EMPTY, activity.waitedSeconds()));
        counter("jobs_ended", "Jobs that ended.", ended);
        Runtime runtime = Runtime.getRuntime();
        gauge("heap_used_bytes", "The server's own heap.", Map.of(Labels.EMPTY, (double)
                (runtime.totalMemory() - runtime.freeMemory())));
    }

    private static @Nullable Long bytes(@Nullable Long mebibytes) {
        return mebibytes == null ? null : mebibytes * MIB;
    }

    private void gauge(String name, String help, Map<Labels, Double> values) {
        gauge(name, help, values, value -> value);
    }

    /** What is not measured has no sample. */
    private <T> void gauge(String name, String help, Map<Labels, T> things, Function<T, @Nullable Number> measure) {
        GaugeSnapshot.Builder family =
                GaugeSnapshot.builder().name("oarlock_" + name).help(help);
        things.forEach((labels, thing) -> {
            Number value = measure.apply(thing);
            if (value != null) {
                family.dataPoint(new GaugeSnapshot.GaugeDataPointSnapshot(value.doubleValue(), labels, null));
            }
        });
        families.add(family.build());
    }

    private void counter(String name, String help, Map<Labels, Long> counts) {
        CounterSnapshot.Builder family =
                CounterSnapshot.builder().name("oarlock_" + name).help(help);
        counts.forEach((labels, count) -> family.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                .labels(labels)
                .value(count.doubleValue())
                .build()));
        families.add(family.build());
    }
}
