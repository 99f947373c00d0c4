package dev.oarlock.server.admission;

import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.plugins.TimedRunner;
import java.time.ZoneOffset;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls the site's admission plugins. One that fails refuses the job at hand, since it may stand for a site's rule. */
public final class AdmissionPlugins {
    private static final Logger LOG = LoggerFactory.getLogger(AdmissionPlugins.class);

    private final List<AdmissionPlugin> plugins;
    private final TimedRunner runner;

    public AdmissionPlugins(List<AdmissionPlugin> plugins, TimedRunner runner) {
        this.plugins = List.copyOf(plugins);
        this.runner = runner;
    }

    Application apply(Application asked, AdmissionContext site) {
        Application job = asked;
        for (AdmissionPlugin plugin : plugins) {
            job = call(plugin, job, site);
        }
        return job;
    }

    private Application call(AdmissionPlugin plugin, Application job, AdmissionContext site) {
        String name = plugin.getClass().getName();
        try {
            // A plugin that hangs is not called again under this name, which must shut out no other user.
            return bound(job, runner.call(name + " for " + job.user(), () -> plugin.admit(job, site.notices())), site);
        } catch (Refusal refusal) {
            throw new Refusal(Refusal.Kind.ADMISSION, refusal.getMessage());
        } catch (RuntimeException | LinkageError | StackOverflowError | AssertionError broken) {
            LOG.error("The admission plugin {} failed on a job of {}", name, job.user(), broken);
            throw new Refusal(
                    Refusal.Kind.ADMISSION,
                    "the site's admission plugin " + name
                            + " failed; tell an administrator, who has the cause in the server's log");
        }
    }

    /** What a plugin wrote is checked as if a user had typed it. */
    private static Application bound(Application job, Application answer, AdmissionContext site) {
        if (answer.equals(job)) {
            return job;
        }
        if (answer.alternatives().isEmpty()) {
            throw new IllegalStateException("it left the job no request");
        }
        return job.changed(
                RuleAction.project(answer.project()),
                answer.queue(),
                answer.alternatives().stream().map(site.binder()::bind).toList(),
                site.bind(answer.filter()),
                site.bind(answer.imposed()),
                JobTypes.parse(answer.types().texts(), ZoneOffset.UTC, 0));
    }
}
