package dev.oarlock.server.decision;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Sharing;
import dev.oarlock.server.config.PlanningSettings;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Run;
import java.util.ArrayList;
import java.util.List;

/** Converts the state's jobs and nodes into the planner's types. */
public final class PlannerInput {
    private PlannerInput() {}

    public static Job job(JobRecord row) {
        JobSpec spec = row.spec();
        JobDemand demand = spec.demand();
        JobTypes types = demand.types();
        return Job.builder(row.id(), spec.user(), row.submitTime(), demand.planned())
                .project(spec.project())
                .queue(demand.queue())
                .held(row.state() == JobState.HOLD)
                .bestEffort(row.isBestEffort())
                .sharing(sharing(spec))
                .notBefore(Math.max(
                        types.postpone().orElse(0),
                        Absence.orZero(row.standing().notBefore())))
                .deadline(types.deadline().orElse(Job.NO_DEADLINE))
                .parents(parents(demand, false))
                .parentArrays(parents(demand, true))
                .array(spec.isArray() ? row.member().array() : 0, Absence.orZero(demand.arrayCap()))
                .promotion(row.standing().promotion())
                .claimant(row.standing().claimant())
                .inputs(spec.program().inputs().pathsOf(row.member().index()))
                .build();
    }

    static Sharing sharing(JobSpec spec) {
        return Sharing.of(spec.demand().types(), spec.user(), Absence.orEmpty(spec.name()));
    }

    private static List<Long> parents(JobDemand demand, boolean arrays) {
        return demand.dependencies().isEmpty()
                ? List.of()
                : demand.dependencies().stream()
                        .filter(on -> on.wholeArray() == arrays)
                        .map(Dependency::parent)
                        .toList();
    }

    /** For a job that holds resources. */
    public static Running running(JobRecord row) {
        Run run = row.requireRun();
        return new Running(
                job(row),
                run.timing().start(),
                run.timing().end(),
                run.allocation(),
                row.state() == JobState.FINISHING);
    }

    public static Reservation reservation(JobRecord row, JobRecord.ReservedPlace booking) {
        return new Reservation(job(row), row.demand().reservedStart(), booking.alternative(), booking.allocation());
    }

    public static Cluster cluster(Nodes nodes, PlanningSettings settings) {
        List<Node> planned = new ArrayList<>();
        List<Pool> pools = new ArrayList<>();
        nodes.poolsOf(Nodes.TOKEN_HOLDER).forEach(tokens -> pools.add(tokens.planned()));
        for (NodeRow node : nodes.all()) {
            planned.add(node.planned(settings.wakeSeconds()));
            nodes.poolsOf(node.id()).forEach(pool -> pools.add(pool.planned()));
        }
        return new Cluster(planned, pools, settings.holdBack(), settings.jobsPerGpu());
    }
}
