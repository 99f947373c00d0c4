package dev.oarlock.agent.shell;

import dev.oarlock.agent.run.NodeRun;
import dev.oarlock.agent.run.NodeRuns;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.shell.JobShells;
import dev.oarlock.wire.shell.RemoteCommand;
import java.io.IOException;
import java.util.Optional;

/**
 * Finds and enters jobs for an agent's {@code oarsh} and {@code oarconnect}. For the agent's own runs it needs neither
 * the server nor the network.
 */
public record AgentJobShells(NodeRuns runs, JobLocator server) implements JobShells {
    /** Asks the server about a job that has no node here. */
    public interface JobLocator {
        JobLocation locate(String user, long job) throws IOException;
    }

    @Override
    public JobLocation find(String user, long job) {
        for (NodeRun run : runs.live()) {
            RunSpec spec = run.spec();
            if (spec.job().id() == job && spec.job().user().equals(user) && !spec.isNotice()) {
                return JobLocation.of(job, spec.run(), spec.places(), spec.hosts(), run.peers());
            }
        }
        try {
            return server.locate(user, job);
        } catch (IOException e) {
            throw Refusal.notFound("you have no job " + job + " on this host, and the server cannot be asked: "
                    + TlsConnection.describe(e));
        }
    }

    @Override
    public RemoteCommand start(JobLocation job, String node, RemoteCommand.CommandRequest request) throws IOException {
        Optional<NodeRun> here = runs.live(job.run(), node);
        return here.isPresent() ? here.get().enter(request) : JobShells.super.start(job, node, request);
    }
}
