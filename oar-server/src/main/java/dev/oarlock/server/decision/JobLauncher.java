package dev.oarlock.server.decision;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunProgress;
import java.util.Map;

/** Tells the nodes of a run: all the others first, and when they are prepared the one that runs the command. */
public final class JobLauncher {
    private JobLauncher() {}

    /** Sends what can be sent now. */
    static void advance(Transaction tx, JobRecord job) {
        Run run = job.requireRun();
        RunProgress progress = run.progress();
        int count = progress.letters().length();
        if (count > 1 && progress.of(1) == RunProgress.Step.UNSENT) {
            RunSpec spec = spec(tx, job);
            for (int place = 1; place < count; place++) {
                progress = progress.with(place, RunProgress.Step.SENT);
                send(tx, spec, place);
            }
            tx.put(job.withRun(run.withProgress(progress)));
        } else if (progress.othersArePrepared()) {
            RunSpec spec = spec(tx, job);
            send(tx, spec, 0);
            JobRecord sent = job.withRun(run.withProgress(progress.with(0, RunProgress.Step.SENT)));
            tx.move(sent, JobState.LAUNCHING, "Sent to " + spec.places().get(0));
        }
    }

    /** For a node that shows no sign of a run that it was sent. */
    static void repeat(Transaction tx, JobRecord job, int place) {
        RunSpec spec = spec(tx, job);
        String node = spec.places().get(place);
        tx.send(node, new ToAgent.Launch(node, spec).again());
    }

    private static void send(Transaction tx, RunSpec spec, int place) {
        String node = spec.places().get(place);
        tx.send(node, new ToAgent.Launch(node, spec));
    }

    /** Who the job is, as nodes are told. */
    public static RunSpec.JobIdentity identity(JobRecord job) {
        JobSpec spec = job.spec();
        return new RunSpec.JobIdentity(
                job.id(),
                job.member().array(),
                job.member().index(),
                spec.user(),
                Absence.orEmpty(spec.name()),
                spec.project(),
                job.types().texts(),
                job.standing().restarts());
    }

    /** Without the payload, which is added as the message leaves. */
    private static RunSpec spec(Transaction tx, JobRecord job) {
        Run run = job.requireRun();
        JobProgram program = job.spec().program();
        return new RunSpec(
                run.uuid(),
                run.timing().allocatedAt(),
                identity(job),
                new RunSpec.Command(
                        job.runsCommand() ? job.command() : null,
                        program.interactive(),
                        program.directory(),
                        job.stdout(),
                        job.stderr(),
                        Map.of(),
                        job.inputs(),
                        null,
                        program.umask()),
                new RunSpec.TimeLimits(
                        run.timing().walltime(),
                        tx.settings().jobs().killGrace(),
                        Absence.orZero(program.checkpointSeconds()),
                        program.signal().number()),
                tx.nodes().hostsOf(run),
                run.front() == null ? "" : tx.nodes().node(run.front()).name());
    }
}
