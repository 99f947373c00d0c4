package dev.oarlock.agent.shell;

import dev.oarlock.agent.run.NodeRun;
import dev.oarlock.agent.run.Runs;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.link.Whereabouts;
import dev.oarlock.wire.shell.Entrances;
import dev.oarlock.wire.shell.RemoteCommand;
import java.io.IOException;
import java.util.Optional;

/** An agent's way into jobs, which for its own runs needs neither the server nor the network. */
public final class OwnEntrances implements Entrances {
    /** Asks the server about a job that has no node here. */
    public interface Directory {
        Whereabouts locate(String user, long job) throws IOException;
    }

    private final Runs runs;
    private final Directory directory;

    public OwnEntrances(Runs runs, Directory directory) {
        this.runs = runs;
        this.directory = directory;
    }

    @Override
    public Whereabouts find(String user, long job) {
        for (NodeRun run : runs.live()) {
            RunSpec spec = run.spec();
            if (spec.job().id() == job && spec.job().user().equals(user) && !spec.isNotice()) {
                return new Whereabouts(job, spec.run(), spec.places(), run.peers());
            }
        }
        try {
            return directory.locate(user, job);
        } catch (IOException e) {
            throw new Refusal(
                    Refusal.Kind.NOT_FOUND,
                    "you have no job " + job + " on this host, and the server cannot be asked: "
                            + TlsConnection.describe(e));
        }
    }

    @Override
    public RemoteCommand start(Whereabouts job, String node, RemoteCommand.Request request) throws IOException {
        Optional<NodeRun> here = runs.live(job.run(), node);
        return here.isPresent() ? here.get().enter(request) : Entrances.super.start(job, node, request);
    }
}
