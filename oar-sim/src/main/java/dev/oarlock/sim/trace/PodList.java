package dev.oarlock.sim.trace;

import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Table;
import dev.oarlock.core.workload.Job;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/**
 * Reads and writes the pod lists of Alibaba's 2023 GPU trace. A pod runs on one node, and its run time is its walltime.
 */
public final class PodList {
    private static final List<String> COLUMNS = List.of(
            "name",
            "cpu_milli",
            "memory_mib",
            "num_gpu",
            "gpu_milli",
            "gpu_spec",
            "qos",
            "pod_phase",
            "creation_time",
            "deletion_time",
            "scheduled_time");
    private static final List<String> CREDITS =
            List.of("In the format of Alibaba Group's GPU trace. For that trace, cite"
                    + " Weng et al., \"Beware of Fragmentation\", USENIX ATC 2023");

    private PodList() {}

    static Trace trace(InputLines lines, TableHeader header) {
        TraceBuilder builder = new TraceBuilder();
        scan(lines, header, builder, pod -> keep(pod, builder));
        return builder.trace(lines, Optional.empty(), OptionalInt.empty(), OptionalLong.empty(), CREDITS);
    }

    /** The pods that ran, in the order of their creation. */
    public static List<Pod> read(InputLines lines) {
        return read(lines, omissions -> {});
    }

    /** The same, and tells what the pods lack of the file. */
    public static List<Pod> read(InputLines lines, Consumer<Omissions> told) {
        TableHeader header = TableHeader.find(lines)
                .filter(found -> found.kind() == TableKind.PODS)
                .orElseThrow(() -> Refusal.malformed(lines.name() + " is not a pod list; " + TableKind.PODS.remedy()));
        header.check(lines);
        List<Pod> pods = new ArrayList<>();
        TraceBuilder builder = new TraceBuilder();
        scan(lines, header, builder, pods::add);
        told.accept(builder.omissions());
        pods.sort(Comparator.comparingLong(Pod::created));
        return pods;
    }

    /** Pods as jobs, just as if they had been read from a file. */
    public static List<TraceJob> jobs(List<Pod> pods) {
        TraceBuilder builder = new TraceBuilder();
        pods.forEach(pod -> keep(pod, builder));
        return builder.ranked();
    }

    public static void write(List<Pod> pods, Appendable out) throws IOException {
        CSVPrinter csv =
                CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get().print(out);
        csv.printRecord(COLUMNS);
        for (Pod pod : pods) {
            csv.printRecord(
                    pod.name(),
                    pod.cpuMilli(),
                    pod.memoryMb(),
                    pod.gpus(),
                    pod.gpuMilli(),
                    pod.gpuSpec(),
                    pod.qos(),
                    pod.phase(),
                    pod.created(),
                    pod.deleted(),
                    pod.scheduled());
        }
    }

    private static void scan(InputLines lines, TableHeader header, TraceBuilder builder, Consumer<Pod> each) {
        header.lacking("gpu_spec", "a pod may use any model of GPU").forEach(builder::lack);
        List<String> unknown = header.unknown();
        Table.scan(lines.name(), lines, TableKind.PODS.needed(), row -> {
            long cpuMilli = row.whole("cpu_milli", 0, Integer.MAX_VALUE);
            long memory = row.whole("memory_mib", 0, Integer.MAX_VALUE);
            int gpus = (int) row.whole("num_gpu", 0, Integer.MAX_VALUE);
            int gpuMilli = gpus == 0 ? 0 : (int) row.whole("gpu_milli", 1, Count.WHOLE_GPU);
            long created = time(row, "creation_time");
            if (row.text("scheduled_time").isEmpty()) {
                builder.drop("never started");
            } else if (row.text("deletion_time").isEmpty()) {
                builder.drop("has not ended");
            } else if (time(row, "deletion_time") <= time(row, "scheduled_time")) {
                builder.drop("no run time");
            } else {
                Omissions.withAmounts(row, unknown).forEach(builder::leaveOut);
                each.accept(PodBuilder.builder()
                        .name(row.text("name"))
                        .cpuMilli(cpuMilli)
                        .memoryMb(memory)
                        .gpus(gpus)
                        .gpuMilli(gpuMilli)
                        .gpuSpec(row.text("gpu_spec"))
                        .qos(row.text("qos"))
                        .phase(row.text("pod_phase"))
                        .created(created)
                        .scheduled(time(row, "scheduled_time"))
                        .deleted(time(row, "deletion_time"))
                        .build());
            }
        });
    }

    private static long time(Table.Row row, String column) {
        return row.whole(column, 0, TraceBuilder.LATEST_TIME);
    }

    private static void keep(Pod pod, TraceBuilder builder) {
        if (pod.cpuMilli() != pod.cores() * 1000L) {
            builder.adjust("CPUs rounded up to whole cores");
        }
        boolean part = pod.gpus() > 0 && pod.gpuMilli() < Count.WHOLE_GPU;
        if (part && pod.gpus() > 1) {
            builder.adjust("parts of several GPUs rounded up to whole ones");
        }
        List<String> models = Arrays.stream(pod.gpuSpec().split("\\|"))
                .map(String::strip)
                .filter(model -> !model.isEmpty())
                .toList();
        Group group = RequestGroups.onHosts(
                1,
                pod.cores(),
                Math.max(1, pod.memoryMb()),
                pod.gpus() == 0 ? null : part && pod.gpus() == 1 ? Count.share(pod.gpuMilli()) : Count.of(pod.gpus()));
        if (pod.gpus() > 0 && !models.isEmpty()) {
            group = group.where(RequestGroups.oneOf("gpu_model", models));
        }
        Job job = builder.job("", pod.created(), new Request(List.of(group), Math.min(pod.run(), Walltime.LONGEST)))
                .build();
        builder.keep(new TraceJob(pod.name(), job, pod.run(), false, Math.max(0, pod.scheduled() - pod.created())));
    }
}
