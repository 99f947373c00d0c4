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
interface Action {
    Application on(Application job, Setting setting);

    /** Reads a rule's action, and refuses one that names what the site does not have. */
    static Action of(AdmissionRule rule, Setting site) {
        String[] words = rule.action().strip().split("\\s+", 2);
        String verb = words[0].toLowerCase(Locale.ROOT);
        String rest = words.length > 1 ? words[1] : "";
        if (verb.equals("require") && !rest.isEmpty()) {
            Filter condition = site.bind(Filter.parse(rest));
            return told(rule, (job, setting) -> job.requiring(condition));
        }
        String[] sides = rest.split("\\s*=\\s*", 2);
        String value = sides.length > 1 ? sides[1].replaceAll("^(['\"])(.*)\\1$", "$2") : "";
        return switch ((verb + " " + sides[0].toLowerCase(Locale.ROOT)).strip() + (value.isEmpty() ? "" : "=")) {
            case "refuse" -> refuse(message(rule) + " (admission rule " + rule.id() + ")");
            case "warn" -> warn(message(rule));
            case "set queue=" ->
                told(rule, queue(site.state().rules().queue(value).name()));
            case "set project=" -> told(rule, charge(project(value)));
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
    private static Action told(AdmissionRule rule, Action action) {
        return (job, setting) -> {
            Application changed = action.on(job, setting);
            if (rule.message() != null && !changed.equals(job)) {
                setting.notices().accept(rule.message());
            }
            return changed;
        };
    }

    private static Action refuse(String message) {
        return (job, setting) -> {
            throw new Refusal(Refusal.Kind.ADMISSION, message);
        };
    }

    private static Action warn(String message) {
        return (job, setting) -> {
            setting.notices().accept(message);
            return job;
        };
    }

    private static Action queue(String name) {
        return (job, setting) -> job.in(name, job.types());
    }

    private static Action charge(String project) {
        return (job, setting) -> job.chargedTo(project);
    }

    /** A job's own value for the type stays. */
    private static Action type(String typed, Setting site) {
        JobTypes added = JobTypes.parse(List.of(typed), ZoneOffset.UTC, 0);
        site.checkTypes(added);
        site.binder().withTokens(site.jobs().defaultRequest(), added.tokens());
        return (job, setting) -> job.types().has(added.names().get(0))
                ? job
                : job.in(job.queue(), job.types().with(added.texts().get(0)));
    }

    private static Action usually(Request usual) {
        return (job, setting) -> setting.defaulted(job, usual);
    }

    private static Action cap(long longest, @Nullable String message) {
        return (job, setting) -> {
            List<Request> whole = setting.completed(job).alternatives();
            if (job.alternatives().stream().anyMatch(request -> request.walltime() > longest)) {
                setting.notices()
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
