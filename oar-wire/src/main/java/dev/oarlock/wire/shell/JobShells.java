package dev.oarlock.wire.shell;

import dev.oarlock.core.agent.Peers;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.wire.link.JobLocation;
import java.io.IOException;
import java.util.List;

/** Finds a user's running job, and starts commands on its nodes. */
public interface JobShells {
    /** Refuses unless the job runs, and is this user's. */
    JobLocation find(String user, long job);

    /** By way of the node's agent, unless the node is this process's own. */
    default RemoteCommand start(JobLocation job, String node, RemoteCommand.CommandRequest request) throws IOException {
        Peers.Peer peer = job.peers().nodes().stream()
                .filter(known -> known.node().equals(node))
                .findFirst()
                .orElseThrow(() -> new IOException("the job has ended there, or its agent listens to no other host"));
        return PeerCommand.start(
                peer, new PeerRequest(job.run(), node, job.peers().ticket(), request));
    }

    /** Launchers shorten a host's name, or lengthen it. */
    static String node(List<String> hosts, String typed, String job) {
        if (hosts.contains(typed)) {
            return typed;
        }
        List<String> alike = hosts.stream()
                .filter(host -> host.equalsIgnoreCase(typed) || inDomain(host, typed) || inDomain(typed, host))
                .toList();
        if (alike.size() == 1) {
            return alike.get(0);
        }
        throw Refusal.forbidden(Excerpt.of(typed) + " is not a host of " + job + "; " + Spelling.hint(typed, hosts));
    }

    private static boolean inDomain(String full, String host) {
        return full.regionMatches(true, 0, host + ".", 0, host.length() + 1);
    }
}
