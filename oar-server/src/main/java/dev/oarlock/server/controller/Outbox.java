package dev.oarlock.server.controller;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.server.decision.JobFinisher;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.request.JobPayload;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.JobHistory;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the messages of committed decisions. A launch gets its job's payload from the database as it leaves. */
record Outbox(AgentSender agents, JobHistory history, Controller controller) {
    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);

    void send(Transaction.Message message, Jobs jobs) {
        if (message.content() instanceof ToAgent.Launch launch) {
            jobs.withRun(launch.spec().run())
                    .ifPresent(job -> agents.send(message.node(), () -> completed(launch, job.spec())));
        } else {
            agents.send(message.node(), message.content());
        }
    }

    private ToAgent completed(ToAgent.Launch launch, JobSpec spec) {
        try {
            JobPayload payload = history.payload(spec);
            return launch.with(launch.spec().withPayload(payload.variables(), payload.script()));
        } catch (RuntimeException e) {
            if (Database.isOutage(e)) {
                // The link closes, and the node's next Hello has the launch sent again.
                throw e;
            }
            LOG.error("The payload of spec {} cannot be read", spec.id(), e);
            UUID run = launch.spec().run();
            controller.change(tx -> tx.jobs().withRun(run).ifPresent(job -> JobFinisher.stopUnreadable(tx, job)));
            return new ToAgent.Forget(run, launch.node());
        }
    }
}
