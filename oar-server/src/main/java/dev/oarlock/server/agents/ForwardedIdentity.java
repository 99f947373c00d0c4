package dev.oarlock.server.agents;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Credentials.Credential;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.State;

/** Who a command comes from, when an agent forwards it. */
final class ForwardedIdentity {
    private ForwardedIdentity() {}

    /**
     * The name under which the server serves this user of the agent's host.
     *
     * @throws Refusal if the agent may not speak for them
     */
    static String user(Credential agent, String claimed, State state) {
        if (!claimed.matches("[^\\p{Cntrl}\\s]{1,100}")) {
            throw Refusal.malformed("the user's name cannot be used");
        }
        boolean root = claimed.equals("root");
        if (root && agent.trust().root()) {
            return claimed;
        }
        if (!agent.trust().users() && !runsJobOf(agent, claimed, state)) {
            throw Refusal.forbidden(
                    agent.name() + " takes commands only from users who have a job running there; use a login host");
        }
        // No account has such a name, so it may look, and change nothing.
        return root ? "root@" + agent.name() : claimed;
    }

    private static boolean runsJobOf(Credential agent, String user, State state) {
        return agent.nodes().stream()
                .flatMap(name -> state.nodes().named(name).stream())
                .flatMap(node -> state.jobs().onNode(node.id()).stream())
                .map(JobRecord::user)
                .anyMatch(user::equals);
    }
}
