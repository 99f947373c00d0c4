package dev.oarlock.server.admission;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.RequestBinder;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.server.config.JobSettings;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What admission needs besides the job: the cluster's state and names at one moment, and the site's defaults. */
public record AdmissionContext(State state, Vocabulary vocabulary, JobSettings jobs, Consumer<String> notices) {
    RequestBinder binder() {
        return new RequestBinder(vocabulary, notices);
    }

    Filter bind(Filter filter) {
        return vocabulary.bind(filter, notices);
    }

    /** Refuses a type that is neither built in nor the site's. */
    void checkTypes(JobTypes types) {
        for (String type : types.siteNames()) {
            if (!jobs.siteTypes().contains(type)) {
                throw new Refusal(
                        Refusal.Kind.ADMISSION,
                        "there is no job type " + Excerpt.of(type) + "; " + Spelling.hint(type, typeNames()));
            }
        }
    }

    List<String> typeNames() {
        return Stream.concat(JobTypes.builtInNames().stream(), jobs.siteTypes().stream())
                .toList();
    }

    /** With the site's default resources and walltime wherever it gives none. */
    Application completed(Application job) {
        Long longest = state.rules().queue(job.queue()).maxWalltime();
        Request usual = jobs.defaultRequest();
        long walltime = longest != null ? Math.min(longest, usual.walltime()) : usual.walltime();
        return defaulted(job, usual.withWalltime(walltime));
    }

    /** With whatever the default has and the job lacks. Licence tokens alone are no resources to run on. */
    Application defaulted(Application job, Request usual) {
        RequestBinder binder = binder();
        List<Request> requests = new ArrayList<>();
        for (Request request : job.alternatives()) {
            List<Group> groups = new ArrayList<>(request.groups());
            if (groups.stream().allMatch(binder::isTokens)) {
                groups.addAll(0, binder.bind(usual).groups());
            }
            requests.add(new Request(groups, request.hasWalltime() ? request.walltime() : usual.walltime()));
        }
        return job.asking(requests, job.filter());
    }
}
