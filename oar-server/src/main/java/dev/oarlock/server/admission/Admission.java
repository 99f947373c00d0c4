package dev.oarlock.server.admission;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.shape.HostFilters;
import dev.oarlock.core.site.Access;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.controller.CommittedState;
import dev.oarlock.server.state.AdmissionRule;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.state.Rules;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Takes a job through the site's rules and plugins, and completes it with the defaults, or refuses it. */
public final class Admission {

    private final Settings settings;
    private final Planner planner;
    private final AdmissionPlugins plugins;
    private final Memberships memberships;
    /** Only administrators make new ones, so it stays small. */
    private final Map<String, Filter> conditions = new ConcurrentHashMap<>();

    public Admission(Settings settings, Planner planner, AdmissionPlugins plugins, Memberships memberships) {
        this.memberships = memberships;
        this.settings = settings;
        this.planner = planner;
        this.plugins = plugins;
    }

    public Memberships memberships() {
        return memberships;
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
        Rules rules = view.state().rules();
        List<String> groups = memberships.of(asked.user());
        String named = asked.queue().isEmpty() ? "" : rules.queue(asked.queue()).name();
        Application job = queued(asked.in(named, asked.types()));
        if (!named.isEmpty() && !named.equals(job.queue())) {
            notices.accept("a best-effort job goes to the queue besteffort, not to " + named);
        }
        if (Spelling.same(job.project(), Access.NO_PROJECT)
                && !rules.access().defaultOf(job.user(), groups).equals(Access.NO_PROJECT)) {
            job = job.chargedTo(rules.access().defaultOf(job.user(), groups));
        }
        for (AdmissionRule rule : rules.admission()) {
            if (holds(rule, new JobFacts(job, groups, site, planner, view.snapshot()))) {
                job = queued(action(rule, site).on(job, site));
            }
        }
        job = site.completed(queued(plugins.apply(site.completed(job), site)));
        job = job.in(rules.queue(job.queue()).name(), job.types());
        check(job, rules.queue(job.queue()));
        rules.access().check(job.user(), groups, job.project(), job.queue());
        boolean someNodesAreNotLent = vocabulary.properties().containsKey(JobTypes.BESTEFFORT);
        return job.types().besteffort() && someNodesAreNotLent ? job.requiring(HostFilters.LENT) : job;
    }

    private boolean holds(AdmissionRule rule, JobFacts facts) {
        return rule.enabled()
                && (rule.condition() == null
                        || facts.satisfy(conditions.computeIfAbsent(rule.condition(), Filter::stored)));
    }

    /** The rule that would cut the walltime of a job with one alternative the most, and to what. It never waits for the directory service. */
    public Optional<Cap> cap(Application job, CommittedState view, Vocabulary vocabulary) {
        AdmissionContext site = new AdmissionContext(view.state(), vocabulary, settings.jobs(), notice -> {});
        JobFacts facts = new JobFacts(
                job, view.state().rules().entitlements().groupsOf(job.user()), site, planner, view.snapshot());
        return view.state().rules().admission().stream()
                .filter(rule -> RuleAction.verbOf(rule).equals("cap") && holds(rule, facts))
                .map(rule -> new Cap(
                        rule.id(),
                        action(rule, site).on(job, site).alternatives().get(0).walltime()))
                .min(Comparator.comparingLong(Cap::walltime))
                .filter(cap -> cap.walltime < job.alternatives().get(0).walltime());
    }

    public record Cap(long rule, long walltime) {}

    /** The enabled rules with {@code require}, each with the hosts that it asks for. */
    public static Map<AdmissionRule, Filter> requirements(AdmissionContext site) {
        Map<AdmissionRule, Filter> required = new LinkedHashMap<>();
        site.state().rules().admission().stream()
                .filter(rule -> rule.enabled() && RuleAction.verbOf(rule).equals("require"))
                .forEach(rule -> {
                    try {
                        required.put(rule, RuleAction.required(rule, site));
                    } catch (Refusal broken) {
                        required.put(rule, Filter.NEVER);
                    }
                });
        return required;
    }

    /** For the administrator who has written the rule. */
    public static Optional<String> doubtAbout(AdmissionRule rule, AdmissionContext site) {
        List<NodeRow> nodes = site.state().nodes().all();
        if (!rule.enabled() || !RuleAction.verbOf(rule).equals("require") || nodes.isEmpty()) {
            return Optional.empty();
        }
        Filter required = RuleAction.required(rule, site);
        if (nodes.stream()
                .anyMatch(node -> required.matches(node.planned(0)::property)
                        || node.hardware().gpus().stream()
                                .anyMatch(gpu ->
                                        required.matches(name -> node.planned(0).property(name, gpu))))) {
            return Optional.empty();
        }
        return Optional.of("no host matches " + required.text() + ", so the jobs that this rule is for are refused"
                + required.properties().stream()
                        .filter(name ->
                                nodes.stream().anyMatch(node -> node.planned(0).property(name) == null))
                        .findFirst()
                        .map(name -> ". A host without " + name + " matches neither = nor !=; add \"OR " + name
                                + " IS NULL\"")
                        .orElse(""));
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
