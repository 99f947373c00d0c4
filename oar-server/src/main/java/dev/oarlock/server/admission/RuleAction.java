package dev.oarlock.server.admission;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.state.AdmissionRule;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a declarative rule does to a job. */
interface RuleAction {
    Application on(Application job, AdmissionContext site);

    /** Reads a rule's action, and refuses one that names what the site does not have. */
    static RuleAction of(AdmissionRule rule, AdmissionContext site) {
        String[] words = rule.action().strip().split("\\s+", 2);
        String verb = verbOf(rule);
        String rest = words.length > 1 ? words[1] : "";
        if (verb.equals("require") && !rest.isEmpty()) {
            Filter condition = required(rule, site);
            return told(rule, (job, context) -> job.requiring(condition));
        }
        String[] sides = rest.split("\\s*=\\s*", 2);
        String value = sides.length > 1 ? sides[1].replaceAll("^(['\"])(.*)\\1$", "$2") : "";
        return switch ((verb + " " + sides[0].toLowerCase(Locale.ROOT)).strip() + (value.isEmpty() ? "" : "=")) {
            case "refuse" -> refuse(message(rule) + " (admission rule " + rule.id() + ")");
            case "warn" -> warn(message(rule));
            case "set queue=" ->
                told(rule, queue(site.state().rules().queue(value).name()));
            case "set project=" -> {
                site.state().rules().access().requireProject(project(value));
                yield told(rule, charge(value));
            }
            case "set type=" -> told(rule, type(value, site));
            case "default walltime=" -> told(rule, usually(new Request(List.of(), Walltime.parse(value))));
            case "default resources=" -> told(rule, usually(site.binder().bind(Request.parse(value, site.notices()))));
            case "cap walltime=" -> cap(Walltime.parse(value), rule.message());
            default ->
                throw Refusal.malformed(Excerpt.of(rule.action()) + " is not an action; write refuse, warn,"
                        + " set queue=NAME, set project=NAME, set type=TYPE, default walltime=TIME,"
                        + " default resources=REQUEST, cap walltime=TIME or require CONDITION");
        };
    }

    static String verbOf(AdmissionRule rule) {
        return rule.action().strip().split("\\s+", 2)[0].toLowerCase(Locale.ROOT);
    }

    /** For a rule whose verb is {@code require}. */
    static Filter required(AdmissionRule rule, AdmissionContext site) {
        return site.bind(Filter.parse(rule.action().strip().replaceFirst("\\S+", "")));
    }

    static String project(String name) {
        if (name.isBlank() || name.length() > 255 || name.chars().anyMatch(Character::isISOControl)) {
            throw Refusal.malformed("a project's name is one line of 1 to 255 characters");
        }
        return name;
    }

    private static String message(AdmissionRule rule) {
        if (rule.message() == null || rule.message().isBlank()) {
            throw Refusal.malformed("the rule needs a message, which tells the job's owner why and what to do");
        }
        return rule.message();
    }

    /** The owner gets the rule's message if the job has changed. */
    private static RuleAction told(AdmissionRule rule, RuleAction action) {
        return (job, context) -> {
            Application changed = action.on(job, context);
            if (rule.message() != null && !changed.equals(job)) {
                context.notices().accept(rule.message());
            }
            return changed;
        };
    }

    private static RuleAction refuse(String message) {
        return (job, context) -> {
            throw new Refusal(Refusal.Kind.ADMISSION, message);
        };
    }

    private static RuleAction warn(String message) {
        return (job, context) -> {
            context.notices().accept(message);
            return job;
        };
    }

    private static RuleAction queue(String name) {
        return (job, context) -> job.in(name, job.types());
    }

    private static RuleAction charge(String project) {
        return (job, context) -> job.chargedTo(project);
    }

    /** A job's own value for the type stays. */
    private static RuleAction type(String typed, AdmissionContext site) {
        JobTypes added = JobTypes.parse(List.of(typed), ZoneOffset.UTC, 0);
        site.checkTypes(added);
        site.binder().withTokens(site.jobs().defaultRequest(), added.tokens());
        return (job, context) -> job.types().has(added.names().get(0))
                ? job
                : job.in(job.queue(), job.types().with(added.texts().get(0)));
    }

    private static RuleAction usually(Request usual) {
        return (job, context) -> context.defaulted(job, usual);
    }

    private static RuleAction cap(long longest, @Nullable String message) {
        return (job, context) -> {
            List<Request> whole = context.completed(job).alternatives();
            if (job.alternatives().stream().anyMatch(request -> request.walltime() > longest)) {
                context.notices()
                        .accept("the walltime is cut to " + Walltime.text(longest)
                                + (message == null ? "" : ": " + message));
            }
            List<Request> capped = new ArrayList<>(job.alternatives());
            for (int at = 0; at < capped.size(); at++) {
                if (whole.get(at).walltime() > longest) {
                    capped.set(at, capped.get(at).withWalltime(longest));
                }
            }
            return job.asking(capped, job.filter());
        };
    }
}
