package dev.oarlock.server.decision;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.Signal;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Run;

/** Sends a signal to a running job's command, and logs that. */
public final class Signals {
    private Signals() {}

    /** Returns the name of the node that it goes to. */
    public static String send(Transaction tx, JobRecord job, Signal signal, String sender) {
        String node = deliver(tx, job, signal, false);
        tx.event(job, "SIGNAL_" + signal.name(), sender + " sent the signal " + signal.name());
        return node;
    }

    public static String checkpoint(Transaction tx, JobRecord job, String occasion) {
        Signal signal = job.spec().program().signal();
        String node = deliver(tx, job, signal, true);
        tx.event(job, "CHECKPOINT", "The checkpoint signal " + signal.name() + " was sent " + occasion);
        return node;
    }

    private static String deliver(Transaction tx, JobRecord job, Signal signal, boolean checkpoint) {
        Run run = job.requireRun();
        String node = tx.nodes().node(run.places().get(0)).name();
        tx.send(node, new ToAgent.Signal(run.uuid(), node, signal.number(), signal.name(), checkpoint));
        if (job.types().continues() && signal.equals(job.spec().program().signal())) {
            tx.put(job.withRun(run.withCheckpointed(true)));
        }
        return node;
    }
}
