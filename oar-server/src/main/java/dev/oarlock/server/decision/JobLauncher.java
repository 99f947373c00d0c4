package dev.oarlock.server.decision;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.slurm.SlurmVariables;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.OutputNames;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunProgress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells the nodes of a run: all the others first, and when they are prepared the one that runs the command. */
public final class JobLauncher {
    /** A signal that comes sooner finds no task yet, or a script that has not set its trap. */
    private static final long EARLIEST_AIMED_SIGNAL = 15;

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

    /** Without the payload, which is added as the message leaves. */
    private static RunSpec spec(Transaction tx, JobRecord job) {
        Run run = job.requireRun();
        JobProgram program = job.spec().program();
        List<RunSpec.HostShare> hosts = tx.nodes().hostsOf(run);
        String first = hosts.get(0).name();
        return new RunSpec(
                run.uuid(),
                run.timing().allocatedAt(),
                job.identity(),
                new RunSpec.Command(
                        job.runsCommand() ? job.command() : null,
                        program.interactive(),
                        program.directory(),
                        OutputNames.onHost(job.stdout(), first),
                        OutputNames.onHost(job.stderr(), first),
                        Map.of(),
                        job.inputs(),
                        null,
                        program.umask(),
                        slurm(job, hosts)),
                new RunSpec.TimeLimits(
                        run.timing().walltime(),
                        tx.settings().jobs().killGrace(),
                        checkpointSeconds(program, run.timing().walltime()),
                        program.signal().number(),
                        program.checkpointTarget()),
                hosts,
                run.front() == null ? "" : tx.nodes().node(run.front()).name());
    }

    private static long checkpointSeconds(JobProgram program, long walltime) {
        long asked = Absence.orZero(program.checkpointSeconds());
        return program.checkpointTarget() == null
                ? asked
                : Math.min(asked, Math.max(1, walltime - EARLIEST_AIMED_SIGNAL));
    }

    private static @Nullable SlurmJob slurm(JobRecord job, List<RunSpec.HostShare> hosts) {
        SlurmJob asked = job.spec().program().slurm();
        if (asked == null) {
            return null;
        }
        Map<String, String> variables = new HashMap<>(job.slurmVariables(hosts));
        variables.putAll(SlurmVariables.ofScript(hosts.get(0)));
        return asked.withVariables(variables);
    }
}
