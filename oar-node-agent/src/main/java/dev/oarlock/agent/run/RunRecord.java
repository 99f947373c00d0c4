package dev.oarlock.agent.run;

import dev.oarlock.core.agent.Peers;
import dev.oarlock.core.agent.RunSpec;
import java.util.Map;

/**
 * What the spool keeps of a launch, from which a later agent can take the run over.
 *
 * @param boot the kernel's boot id at the launch
 * @param cgroups the folders of the run's cgroup, by controller
 */
record RunRecord(String node, RunSpec spec, Peers peers, String boot, String scratch, Map<String, String> cgroups) {
    boolean isFirst() {
        return spec.places().get(0).equals(node);
    }

    RunSpec.HostShare host() {
        return spec.host(node);
    }

    /** Once the supervisor has the variables and the script, the agent need not hold them. */
    RunRecord withoutPayload() {
        return new RunRecord(node, spec.withPayload(Map.of(), null), peers, boot, scratch, cgroups);
    }
}
