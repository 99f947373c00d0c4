package dev.oarlock.server.store;

import java.util.List;
import java.util.stream.Stream;

/** What the words of a search box find among the stored jobs. Each word is a job's id, or part of its user, name, project or queue. */
public record TextSearch(Database database, List<String> words) {
    /** An open page asks every few seconds, so the search of everyone's jobs goes back only this far. */
    public static final int MOST_ENDED = 20_000;

    private static final String IN_TEXT =
            "INSTR(LOWER(CONCAT(s.user_name, ' ', s.name, ' ', s.project, ' ', s.queue_name)), ?) > 0";

    /** The ids of ended jobs, the last to end first. */
    public List<Long> ended() {
        return ids(
                "SELECT j.id FROM (SELECT id, spec_id, stopped_at FROM job WHERE stopped_at > 0 ORDER BY stopped_at DESC LIMIT ?) j LEFT JOIN spec s ON s.id = j.spec_id WHERE TRUE"
                        + (" AND (" + IN_TEXT + " OR j.id = ?)").repeat(words.size())
                        + " ORDER BY j.stopped_at DESC, j.id DESC",
                List.of(MOST_ENDED),
                List.of());
    }

    /** The first job of each of a user's submissions, the latest first. A change or a retry is a submission too. */
    public List<Long> submissionsOf(String user, boolean withFailures, long offset, int limit) {
        return ids(
                "SELECT s.first_job_id FROM spec s WHERE s.user_name = ?"
                        + (" AND (" + IN_TEXT + " OR s.first_job_id = (SELECT array_id FROM job WHERE id = ?))")
                                .repeat(words.size())
                        + (withFailures
                                ? " AND EXISTS (SELECT 1 FROM job WHERE array_id = s.first_job_id AND "
                                        + JobHistory.FAILED + " AND end_cause <> 'DELETED')"
                                : "")
                        + " ORDER BY s.user_name, s.id DESC LIMIT ? OFFSET ?",
                List.of(user),
                List.of(limit, offset));
    }

    private List<Long> ids(String query, List<?> before, List<?> after) {
        Object[] values = Stream.of(
                        before.stream(),
                        words.stream()
                                .flatMap(
                                        word -> Stream.of(word, word.matches("\\d{1,18}") ? Long.parseLong(word) : 0L)),
                        after.stream())
                .flatMap(part -> part)
                .toArray();
        return database.read(
                handle -> handle.select(query, values).mapTo(Long.class).list());
    }
}
