package dev.oarlock.server.service;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.request.Request;
import dev.oarlock.server.state.JobProgram;
import dev.oarlock.server.state.Recurrence;
import java.io.UncheckedIOException;
import java.util.List;

/** A submission as a recurrence keeps it: as it was typed, so that each occurrence meets the rules of its day. */
public record Template(
        JobProgram program,
        String name,
        String project,
        String queue,
        List<String> alternatives,
        String filter,
        List<String> types,
        Submission.Array array,
        String commandLine,
        String key) {

    static Template of(Submission job) {
        return new Template(
                job.program(),
                job.name(),
                job.project(),
                job.queue(),
                job.alternatives().stream().map(Request::text).toList(),
                job.filter().text(),
                job.types(),
                job.array(),
                job.commandLine(),
                job.key());
    }

    public static Template of(Recurrence recurrence) {
        try {
            return Json.reader().forType(Template.class).readValue(recurrence.template());
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    String json() {
        return Json.text(this);
    }

    Submission submission(long reservedFor) {
        return Submission.of(program)
                .name(name)
                .project(project)
                .queue(queue)
                .alternatives(alternatives.stream()
                        .map(text ->
                                text.isEmpty() ? new Request(List.of(), Request.NO_WALLTIME) : Request.stored(text))
                        .toList())
                .filter(Filter.stored(filter))
                .types(types)
                .array(array)
                .reservedFor(reservedFor)
                .origin(commandLine, "")
                .build();
    }
}
