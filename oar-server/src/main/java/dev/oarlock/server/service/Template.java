package dev.oarlock.server.service;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.oarlock.core.filter.Filter;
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
    private static final ObjectMapper JSON = new ObjectMapper();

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
            return JSON.readValue(recurrence.template(), Template.class);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    String json() {
        return JSON.valueToTree(this).toString();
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
