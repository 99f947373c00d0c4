package dev.oarlock.server.config;

import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.SettingsText;
import java.util.List;

/**
 * What jobs get when they do not say, and how they are ended. Times are in seconds.
 *
 * @param defaultRequest with the default walltime
 * @param siteTypes the {@code -t} names that the site has besides the built-in ones
 * @param killGrace from SIGTERM to SIGKILL
 * @param preemptionGrace the longest that a preempted job has from its checkpoint signal to SIGTERM
 * @param giveUpNodeAfter how long a node may be silent before it is declared Dead, or 0 for ever
 * @param exportsAll whether {@code --export ALL} is the default
 * @param mostLegs how often one job may be started, if it goes back to the queue
 * @param deployHost the node that runs the commands of deploy jobs, or empty for each job's first; likewise the next
 */
public record JobSettings(
        Request defaultRequest,
        List<String> siteTypes,
        int killGrace,
        long preemptionGrace,
        long giveUpNodeAfter,
        String deployHost,
        String cosystemHost,
        boolean exportsAll,
        int mostLegs) {
    /** Where the command of a job with these types runs, or empty for its own first node. */
    public String frontOf(JobTypes types) {
        return types.deploy() ? deployHost : types.cosystem() ? cosystemHost : "";
    }

    static JobSettings read(SettingsText text) {
        Request resources = text.get("default_resources", typed -> Request.parse(typed, notice -> {}))
                .filter(request -> !request.groups().isEmpty())
                .orElseGet(() -> Request.stored("/core=1"));
        long walltime = text.get("default_walltime", Walltime::parse)
                .orElse(resources.hasWalltime() ? resources.walltime() : 2 * 3600);
        return new JobSettings(
                resources.withWalltime(walltime),
                text.list("job_types"),
                (int) text.whole("kill_grace_seconds", 10, 0, 3600),
                text.whole("preemption_grace_seconds", 30, 0, 3600),
                text.get("give_up_node_after", Walltime::parseLength).orElse(0L),
                text.text("deploy_host").orElse(""),
                text.text("cosystem_host").orElse(""),
                text.flag("export_all", false),
                (int) text.whole("max_legs", 100, 1, 1_000_000));
    }
}
