package dev.oarlock.server.web;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.plan.playout.LikelyStart;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.view.EventView;
import dev.oarlock.server.view.GpuCounts;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.NodeView;
import java.util.Locale;
import java.util.Optional;

/** Jobs and nodes as the routes under /api/v1 give them. Null stands for what has not happened, or is not measured. */
final class RestJson {
    private RestJson() {}

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    static ObjectNode job(JobView job, Caller reader) {
        return job(job, reader, job.likelyStart());
    }

    /** The cores, GPUs and hosts are those that it has, or is expected to get. */
    static ObjectNode job(JobView job, Caller reader, Optional<LikelyStart> likely) {
        Amounts amounts = job.amounts();
        return object().put("id", job.id())
                .put("array_id", job.arrayId())
                .put("array_index", job.arrayIndex())
                .put("name", Absence.orEmpty(job.name()))
                .put("user", job.user())
                .put("project", job.project())
                .put("queue", job.queue())
                .put("state", job.state().text())
                .put("reason", job.reason())
                .put("command", job.command(reader))
                .putPOJO(
                        "resources",
                        job.alternatives().stream().map(Request::text).toList())
                .putPOJO("types", job.types().texts())
                .put("cores", amounts.cores())
                .putPOJO("gpus", GpuCounts.of(amounts.gpuThousandths()))
                .putPOJO("hosts", job.plannedHosts())
                .put("walltime", job.plannedWalltime())
                .put("submitted_at", job.submitTime())
                .put("expected_at", job.hasStarted() ? null : job.scheduledStart())
                .putPOJO("likely_start", likely.orElse(null))
                .put("started_at", job.startTime())
                .put("ended_at", job.stopTime())
                .put(
                        "outcome",
                        job.outcome()
                                .map(end -> end.kind().name().toLowerCase(Locale.ROOT))
                                .orElse(null))
                .put(
                        "exit_status",
                        job.outcome().map(JobView.JobEnd::exitStatus).orElse(null))
                .put("retryable", job.isRetryable())
                .put("replaced_by", job.replacedBy());
    }

    static ObjectNode event(EventView event) {
        JobState state = event.state();
        return object().put("time", event.time())
                .put("state", state == null ? null : state.text())
                .put("type", Absence.orEmpty(event.type()))
                .put("description", event.description());
    }

    static ObjectNode node(NodeView node) {
        return object().put("name", node.name())
                .put("state", node.state())
                .put("reason", node.reason())
                .put("cores", node.cores())
                .put("allocated_cores", node.held(Pool.Kind.CORES))
                .put("busy_cores", node.busyCores())
                .put("memory_mb", node.hardware().memoryMb())
                .put("allocated_memory_mb", node.held(Pool.Kind.MEMORY))
                .put("used_memory_mb", node.usedMemoryMb())
                .putPOJO("gpus", node.gpus().stream().map(RestJson::gpu).toList())
                .putPOJO("jobs", node.jobs());
    }

    private static ObjectNode gpu(NodeView.GpuView gpu) {
        return object().put("index", gpu.index())
                .put("model", gpu.device().model())
                .put("allocated", gpu.allocated())
                .put("busy", gpu.busy())
                .put("used_memory_mb", gpu.load().memoryMb())
                .put("watts", gpu.watts())
                .put("drained", gpu.drained())
                .putPOJO("jobs", gpu.jobs());
    }
}
