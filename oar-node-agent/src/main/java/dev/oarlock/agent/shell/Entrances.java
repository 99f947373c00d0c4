package dev.oarlock.agent.shell;

import dev.oarlock.agent.run.Guest;
import dev.oarlock.agent.run.Run;
import dev.oarlock.agent.run.Runs;
import dev.oarlock.core.agent.Peers;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.wire.link.Connection;
import dev.oarlock.wire.link.Whereabouts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Finds a user's running job, and starts commands on its nodes. */
public final class Entrances {
    /** Asks the server about a job that has no node here. */
    public interface Directory {
        Whereabouts locate(String user, long job) throws IOException;
    }

    private final Runs runs;
    private final Directory directory;

    public Entrances(Runs runs, Directory directory) {
        this.runs = runs;
        this.directory = directory;
    }

    /** Needs the server only for a job that does not run here. */
    Whereabouts find(String user, long job) {
        for (Run run : runs.live()) {
            RunSpec spec = run.spec();
            if (spec.job().id() == job && spec.job().user().equals(user)) {
                return new Whereabouts(
                        job,
                        spec.run(),
                        spec.hosts().stream().map(RunSpec.Host::name).toList(),
                        run.peers());
            }
        }
        try {
            return directory.locate(user, job);
        } catch (IOException e) {
            throw new Refusal(
                    Refusal.Kind.NOT_FOUND,
                    "you have no job " + job + " on this host, and the server cannot be asked: "
                            + Connection.describe(e));
        }
    }

    /** Launchers shorten a host's name, or lengthen it. */
    static String node(Whereabouts job, String typed) {
        List<String> alike = job.hosts().stream()
                .filter(host -> host.equalsIgnoreCase(typed) || inDomain(host, typed) || inDomain(typed, host))
                .toList();
        if (job.hosts().contains(typed) || alike.size() == 1) {
            return job.hosts().contains(typed) ? typed : alike.get(0);
        }
        throw new Refusal(
                Refusal.Kind.FORBIDDEN,
                Excerpt.of(typed) + " is not a host of job " + job.job() + "; " + Spelling.hint(typed, job.hosts()));
    }

    private static boolean inDomain(String full, String host) {
        return full.regionMatches(true, 0, host + ".", 0, host.length() + 1);
    }

    RemoteCommand start(Whereabouts job, String node, Guest.Request request) throws IOException {
        Optional<Run> here = runs.live(job.run(), node);
        if (here.isPresent()) {
            return new CommandHere(here.get().enter(request, null));
        }
        Peers.Peer peer = job.peers().nodes().stream()
                .filter(known -> known.node().equals(node))
                .findFirst()
                .orElseThrow(() -> new IOException("the job has ended there, or its agent listens to no other host"));
        return CommandThere.start(peer, new Visit(job.run(), node, job.peers().ticket(), request));
    }
}
