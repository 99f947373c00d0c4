package dev.oarlock.sim.trace;

import dev.oarlock.core.replay.Submission;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Table;
import dev.oarlock.core.workload.Job;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** The pod lists of Alibaba's 2023 GPU trace. A pod runs on one node, and its run time is its walltime. */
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
    private static final List<String> REQUIRED = COLUMNS.stream()
            .filter(column -> !List.of("gpu_spec", "qos", "pod_phase").contains(column))
            .toList();
    private static final Pattern SIGN = Pattern.compile("(?i)num[_ -]gpu|gpu[_ -]milli");
    private static final List<String> CREDITS =
            List.of("In the format of Alibaba Group's GPU trace. For that trace, cite"
                    + " Weng et al., \"Beware of Fragmentation\", USENIX ATC 2023");

    private PodList() {}

    static boolean recognises(String beginning) {
        return SIGN.matcher(beginning).find();
    }

    static Trace trace(Lines lines) {
        Intake intake = new Intake();
        scan(lines, intake, pod -> keep(pod, intake));
        return intake.trace(lines, Optional.empty(), 0, OptionalLong.empty(), CREDITS);
    }

    /** The pods that ran, in the order of their creation. */
    public static List<Pod> read(Lines lines) {
        List<Pod> pods = new ArrayList<>();
        scan(lines, new Intake(), pods::add);
        pods.sort(Comparator.comparingLong(Pod::created));
        return pods;
    }

    /** Pods as jobs, just as if they had been read from a file. */
    public static List<Submission> jobs(List<Pod> pods) {
        Intake intake = new Intake();
        pods.forEach(pod -> keep(pod, intake));
        return intake.ranked();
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

    private static void scan(Lines lines, Intake intake, Consumer<Pod> each) {
        Table.scan(lines.name(), lines, REQUIRED, row -> {
            long cpuMilli = row.whole("cpu_milli", 0, Integer.MAX_VALUE);
            long memory = row.whole("memory_mib", 0, Integer.MAX_VALUE);
            int gpus = (int) row.whole("num_gpu", 0, Integer.MAX_VALUE);
            int gpuMilli = gpus == 0 ? 0 : (int) row.whole("gpu_milli", 1, Count.WHOLE_GPU);
            long created = time(row, "creation_time");
            if (row.text("scheduled_time").isEmpty()) {
                intake.drop("never started");
            } else if (row.text("deletion_time").isEmpty()) {
                intake.drop("has not ended");
            } else if (time(row, "deletion_time") <= time(row, "scheduled_time")) {
                intake.drop("no run time");
            } else {
                each.accept(new Pod(
                        row.text("name"),
                        cpuMilli,
                        memory,
                        gpus,
                        gpuMilli,
                        row.text("gpu_spec"),
                        row.text("qos"),
                        row.text("pod_phase"),
                        created,
                        time(row, "scheduled_time"),
                        time(row, "deletion_time")));
            }
        });
    }

    private static long time(Table.Row row, String column) {
        return row.whole(column, 0, Intake.LATEST_TIME);
    }

    private static void keep(Pod pod, Intake intake) {
        if (pod.cpuMilli() != pod.cores() * 1000L) {
            intake.adjust("CPUs rounded up to whole cores");
        }
        boolean part = pod.gpus() > 0 && pod.gpuMilli() < Count.WHOLE_GPU;
        if (part && pod.gpus() > 1) {
            intake.adjust("parts of several GPUs rounded up to whole ones");
        }
        List<String> models = Arrays.stream(pod.gpuSpec().split("\\|"))
                .map(String::strip)
                .filter(model -> !model.isEmpty())
                .toList();
        Group group = Groups.onHosts(
                1,
                pod.cores(),
                Math.max(1, pod.memoryMb()),
                pod.gpus() == 0 ? null : part && pod.gpus() == 1 ? Count.share(pod.gpuMilli()) : Count.of(pod.gpus()));
        if (pod.gpus() > 0 && !models.isEmpty()) {
            group = group.where(Groups.oneOf("gpu_model", models));
        }
        Job job = intake.job("", pod.created(), new Request(List.of(group), Math.min(pod.run(), Walltime.LONGEST)))
                .build();
        intake.keep(new Submission(pod.name(), job, pod.run(), false, Math.max(0, pod.scheduled() - pod.created())));
    }
}
