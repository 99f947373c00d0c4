package dev.oarlock.server.admission;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.controller.CommittedState;
import dev.oarlock.server.state.AdmissionRule;
import dev.oarlock.server.state.QueueRow;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Takes a job through the site's rules and plugins, and completes it with the defaults, or refuses it. */
public final class Admission {
    private static final Filter LENT = Filter.stored("besteffort IS NULL OR besteffort='YES'");

    private final Settings settings;
    private final Planner planner;
    private final AdmissionPlugins plugins;
    /** Only administrators make new ones, so it stays small. */
    private final Map<String, Filter> conditions = new ConcurrentHashMap<>();

    public Admission(Settings settings, Planner planner, AdmissionPlugins plugins) {
        this.settings = settings;
        this.planner = planner;
        this.plugins = plugins;
    }

    /** The rule with its condition in canonical form. Refuses one that could not act on this site as it is now. */
    public static AdmissionRule checked(AdmissionRule rule, AdmissionContext site) {
        RuleAction.of(rule, site);
        String typed = Absence.orEmpty(rule.condition());
        return rule.withCondition(
                        typed.isBlank() ? null : JobFacts.condition(typed, site).text())
                .withAction(rule.action().strip());
    }

    /** The result has a queue that exists, and groups and a walltime in each alternative. */
    public Application admit(Application asked, CommittedState view, Vocabulary vocabulary, Consumer<String> notices) {
        if (asked.user().equals("root") ? !settings.personal() : asked.user().startsWith("root@")) {
            throw refusal("root may not submit jobs to a shared cluster; submit as an ordinary user");
        }
        AdmissionContext site = new AdmissionContext(view.state(), vocabulary, settings.jobs(), notices);
        site.checkTypes(asked.types());
        Application job = queued(asked);
        if (!asked.queue().isEmpty() && !asked.queue().equals(job.queue())) {
            String named = view.state().rules().queue(asked.queue()).name();
            notices.accept("a best-effort job goes to the queue besteffort, not to " + named);
        }
        for (AdmissionRule rule : view.state().rules().admission()) {
            if (rule.enabled() && holds(rule, new JobFacts(job, site, planner, view.snapshot()))) {
                job = queued(action(rule, site).on(job, site));
            }
        }
        job = site.completed(queued(plugins.apply(site.completed(job), site)));
        check(job, view.state().rules().queue(job.queue()));
        boolean someNodesAreNotLent = vocabulary.properties().containsKey(JobTypes.BESTEFFORT);
        return job.types().besteffort() && someNodesAreNotLent ? job.requiring(LENT) : job;
    }

    private boolean holds(AdmissionRule rule, JobFacts facts) {
        return rule.condition() == null
                || conditions.computeIfAbsent(rule.condition(), Filter::stored).matches(facts::of);
    }

    /** A rule that was sound can lose a property with the last node that had it, or a type with the settings. */
    private static RuleAction action(AdmissionRule rule, AdmissionContext site) {
        try {
            return RuleAction.of(rule, site);
        } catch (Refusal broken) {
            throw refusal("the site's admission rule " + rule.id() + " no longer works, so tell an administrator: "
                    + broken.getMessage());
        }
    }

    /** The queue and the type besteffort imply each other. */
    private static Application queued(Application job) {
        if (job.types().besteffort() || job.queue().equals(JobTypes.BESTEFFORT)) {
            return job.in(JobTypes.BESTEFFORT, job.types().with(JobTypes.BESTEFFORT));
        }
        return job.queue().isEmpty() ? job.in("default", job.types()) : job;
    }

    private static void check(Application job, QueueRow queue) {
        if (job.types().besteffort() && job.reservedFor() > 0) {
            throw refusal("a best-effort job cannot be a reservation; leave out -r or -t besteffort");
        }
        Long longest = queue.maxWalltime();
        if (longest != null && job.alternatives().stream().anyMatch(request -> request.walltime() > longest)) {
            throw refusal("the queue " + queue.name() + " allows a walltime of " + Walltime.text(longest)
                    + " at most; ask for less, or use another queue");
        }
    }

    private static Refusal refusal(String message) {
        return new Refusal(Refusal.Kind.ADMISSION, message);
    }
}
