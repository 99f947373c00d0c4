package dev.oarlock.server.view;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.state.Event;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A line of a job's history.
 *
 * @param state the state that the job entered, if it did
 * @param type OAR's event type, or null for a change of state that OAR has no event for
 */
public record EventView(
        long id,
        long job,
        long time,
        @Nullable JobState state,
        @Nullable String type,
        String description) {
    public static EventView of(Event event) {
        return new EventView(event.id(), event.job(), event.time(), event.state(), event.type(), event.description());
    }

    /** As oarstat and OAR's REST routes show it. */
    public Map<String, @Nullable Object> inOarsKeys() {
        Map<String, @Nullable Object> keys = new LinkedHashMap<>();
        keys.put("event_id", id);
        keys.put("job_id", job);
        keys.put("type", type);
        keys.put("date", time);
        keys.put("description", description);
        keys.put("to_check", "NO");
        return keys;
    }
}
