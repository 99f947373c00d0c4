package dev.oarlock.server.decision;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.job.SignalTarget;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Run;
import java.util.function.Function;

/** Sends a signal to a running job, and logs that. */
public final class Signals {
    private Signals() {}

    /** Returns the name of the node that it goes to. */
    public static String send(Transaction tx, JobRecord job, Signal signal, SignalTarget target, String sender) {
        String node = deliver(tx, job, signal, target, false);
        tx.event(job, "SIGNAL_" + signal.name(), sender + " sent the signal " + signal.name());
        return node;
    }

    public static String checkpoint(Transaction tx, JobRecord job, String occasion) {
        Signal signal = job.spec().program().signal();
        String node = deliver(tx, job, signal, job.spec().program().signalTarget(), true);
        tx.event(job, "CHECKPOINT", "The checkpoint signal " + signal.name() + " was sent " + occasion);
        return node;
    }

    private static String deliver(
            Transaction tx, JobRecord job, Signal signal, SignalTarget target, boolean checkpoint) {
        Run run = job.requireRun();
        String node = tx.nodes().node(run.places().get(0)).name();
        Function<String, ToAgent> message = to -> new ToAgent.Signal(
                run.uuid(),
                to,
                signal.number(),
                signal.name(),
                checkpoint,
                target == SignalTarget.COMMAND ? null : target);
        if (target.isOnEveryNode()) {
            tx.sendToNodes(run, message);
        } else {
            tx.send(node, message.apply(node));
        }
        if (job.types().continues() && signal.equals(job.spec().program().signal())) {
            tx.put(job.withRun(run.withCheckpointed(true)));
        }
        return node;
    }
}
