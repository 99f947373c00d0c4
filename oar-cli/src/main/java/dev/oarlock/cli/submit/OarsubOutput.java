package dev.oarlock.cli.submit;

import dev.oarlock.cli.output.Export;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.cli.output.ShellWord;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.server.service.Retries;
import dev.oarlock.server.service.Submissions;
import dev.oarlock.server.service.Submitted;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.Session;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What oarsub prints. Programs read its stdout, so that has only the answer.
 *
 * @param export null for plain text
 */
record OarsubOutput(Session session, @Nullable Export export) {
    CompletableFuture<Integer> print(Submitted jobs) {
        if (export == null) {
            return Listing.print(
                    session,
                    Stream.concat(
                            jobs.ids().mapToObj(id -> "OAR_JOB_ID=" + id + "\n"),
                            jobs.array() ? Stream.of("OAR_ARRAY_ID=" + jobs.firstJob() + "\n") : Stream.empty()));
        }
        // Nipype needs the id as a string.
        Map<String, Object> keys = new LinkedHashMap<>();
        keys.put("job_id", Long.toString(jobs.firstJob()));
        if (jobs.array()) {
            keys.put("array_id", Long.toString(jobs.firstJob()));
            keys.put("job_ids", jobs.ids().mapToObj(Long::toString).toList());
        }
        return export.print(session, keys.entrySet().stream());
    }

    CompletableFuture<Integer> print(Retries.Retried done) {
        if (!done.revived().isEmpty()) {
            session.notice(done.revived().size() + " job(s) that had failed because of it wait again: "
                    + Excerpt.of(done.revived().stream().map(String::valueOf).collect(Collectors.joining(" "))));
        }
        return export == null
                ? Listing.print(session, done.copies().stream().map(id -> "OAR_JOB_ID=" + id + "\n"))
                : export.print(
                        session,
                        Stream.of(
                                Map.entry("array_id", Long.toString(done.array())),
                                Map.entry(
                                        "job_ids",
                                        done.copies().stream()
                                                .map(String::valueOf)
                                                .toList())));
    }

    int rehearsal(Submissions.DryRun run, long now) {
        Explanation plan = run.plan();
        String request = ShellWord.line(run.request());
        Prediction prediction = plan.prediction();
        if (export == null) {
            session.println(plan.text(session.invocation().zone(), now).stripTrailing());
            session.println("The request is understood as: " + Printable.line(request));
        } else {
            Map<String, @Nullable Object> keys = new LinkedHashMap<>();
            keys.put(
                    "scheduledStart",
                    prediction.start().isPresent() ? prediction.start().getAsLong() : null);
            keys.put("likelyStart", plan.likelyStart().orElse(null));
            keys.put("request", request);
            keys.put("hosts", plan.hosts());
            keys.put("reason", prediction.reason().text());
            session.print(export.text(keys));
        }
        return 0;
    }

    /** The status of {@code --wait}, with the cause unless a lone job's own status tells it. */
    int failure(JobView job, boolean inArray) {
        JobView.JobEnd ending = job.outcome().orElseThrow();
        if (inArray || !ending.exited() || ending.neverRan()) {
            session.notice("job " + job.id() + ": " + ending.summary());
        }
        return ending.exitStatus();
    }

    /** With this the relay outlasts a restart of the server, and comes back for the same jobs. */
    void remember(Submitted jobs) {
        session.remember(jobs.firstJob() + " " + jobs.count() + " " + jobs.array());
    }

    Optional<Submitted> remembered() {
        String note = session.invocation().note();
        if (note.isEmpty() || !note.matches("\\d{1,18} \\d{1,8} \\w+")) {
            return Optional.empty();
        }
        String[] words = note.split(" ", 3);
        return Optional.of(
                new Submitted(Long.parseLong(words[0]), Integer.parseInt(words[1]), Boolean.parseBoolean(words[2])));
    }
}
