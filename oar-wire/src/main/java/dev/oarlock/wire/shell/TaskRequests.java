package dev.oarlock.wire.shell;

import dev.oarlock.core.agent.JobVariables;
import dev.oarlock.wire.relay.Invocation;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What each task of a plan is started with: above all, its variables. */
final class TaskRequests {
    /** Each node has its own. */
    private static final Pattern NODE_VARIABLES =
            Pattern.compile("HOSTNAME|OAR_UMASK|SHELLOPTS|BASHOPTS|.*_default_hostfile|HYDRA_HOST_FILE");

    private final Invocation caller;
    private final TaskPlan plan;
    private final Map<String, String> common;

    TaskRequests(Invocation caller, TaskPlan plan) {
        this.caller = caller;
        this.plan = plan;
        common = inherited(caller.environment());
        common.putAll(plan.variables());
        common.put("PWD", plan.directory());
    }

    private static Map<String, String> inherited(Map<String, String> own) {
        Map<String, String> variables = new TreeMap<>(own);
        variables.keySet().removeIf(NODE_VARIABLES.asMatchPredicate().or(JobVariables::isReserved));
        // These two are each node's own, unless the caller has changed them inside the job.
        if (own.containsKey("OAR_JOB_GPUS")) {
            Stream.ofNullable(own.get("CUDA_VISIBLE_DEVICES"))
                    .filter(gpus -> !gpus.equals(own.get("OAR_JOB_GPUS")))
                    .forEach(gpus -> variables.put("CUDA_VISIBLE_DEVICES", gpus));
            Stream.ofNullable(own.get("TMPDIR"))
                    .filter(folder -> !folder.contains("/oar." + own.get("OAR_JOB_ID") + "."))
                    .forEach(folder -> variables.put("TMPDIR", folder));
        }
        variables.forEach((name, value) -> Invocation.requireUtf8("the variable " + name, name + value));
        return variables;
    }

    RemoteCommand.CommandRequest of(TaskPlan.Rank rank) {
        Map<String, String> variables = new TreeMap<>(common);
        variables.putAll(rank.variables());
        // A job that a task submits is no rank of this one.
        variables.put(
                JobVariables.LIST,
                caller.environment().getOrDefault(JobVariables.LIST, "") + " "
                        + String.join(" ", rank.variables().keySet()));
        List<String> unset = plan.unset().stream()
                .filter(name -> !rank.variables().containsKey(name))
                .toList();
        return RemoteCommand.CommandRequest.of(
                new RemoteCommand.Task(
                        plan.words(),
                        plan.directory(),
                        caller.umask(),
                        unset,
                        rank.gpus(),
                        plan.supervision().slurmStatus()),
                variables);
    }
}
