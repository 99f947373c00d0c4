package dev.oarlock.server.admission;

import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.RequestBinder;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Completes a job with the site's defaults, or refuses it. */
public final class Admission {
    private static final String ADMIN_QUEUE = "admin";

    private final Settings settings;

    public Admission(Settings settings) {
        this.settings = settings;
    }

    /** The result has a queue that exists, and groups and a walltime in each alternative. */
    public Application admit(Application asked, State state, RequestBinder binder, Consumer<String> notices) {
        if (asked.user().equals("root") ? !settings.personal() : asked.user().startsWith("root@")) {
            throw refusal("root may not submit jobs to a shared cluster; submit as an ordinary user");
        }
        for (String type : asked.types().siteNames()) {
            if (!settings.jobs().siteTypes().contains(type)) {
                List<String> known = Stream.concat(
                                JobTypes.builtInNames().stream(), settings.jobs().siteTypes().stream())
                        .toList();
                throw refusal("there is no job type " + Excerpt.of(type) + "; " + Spelling.hint(type, known));
            }
        }
        Application job = queued(asked);
        QueueRow queue = state.rules().queue(job.queue());
        if (queue.name().equals(ADMIN_QUEUE) && !job.administrator()) {
            throw refusal("the queue admin is for administrators; leave out -q");
        }
        if (job.types().besteffort() && job.reservedFor() > 0) {
            throw refusal("a best-effort job cannot be a reservation; leave out -r or -t besteffort");
        }
        return job.asking(
                job.alternatives().stream()
                        .map(request -> completed(request, queue, binder))
                        .toList(),
                job.filter());
    }

    private static Application queued(Application job) {
        if (job.types().besteffort() || job.queue().equals(JobTypes.BESTEFFORT)) {
            return job.in(JobTypes.BESTEFFORT, job.types().with(JobTypes.BESTEFFORT));
        }
        return job.queue().isEmpty() ? job.in("default", job.types()) : job;
    }

    private Request completed(Request request, QueueRow queue, RequestBinder binder) {
        Request usual = settings.jobs().defaultRequest();
        long longest = queue.maxWalltime() > 0 ? queue.maxWalltime() : Long.MAX_VALUE;
        if (request.walltime() > longest) {
            throw refusal("the queue " + queue.name() + " allows a walltime of " + Walltime.text(longest)
                    + " at most; ask for less, or use another queue");
        }
        List<Group> groups = new ArrayList<>(request.groups());
        if (groups.stream().allMatch(binder::isTokens)) {
            groups.addAll(0, binder.bind(usual).groups());
        }
        return new Request(groups, request.hasWalltime() ? request.walltime() : Math.min(longest, usual.walltime()));
    }

    private static Refusal refusal(String message) {
        return new Refusal(Refusal.Kind.ADMISSION, message);
    }
}
