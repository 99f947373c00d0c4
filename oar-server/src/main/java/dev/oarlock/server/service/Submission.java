package dev.oarlock.server.service;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.request.Request;
import dev.oarlock.server.state.Dependency;
import dev.oarlock.server.state.JobProgram;
import java.util.ArrayList;
import java.util.List;

/**
 * A job or an array as a user asks for it.
 *
 * @param name empty for none
 * @param project empty for the default, like the queue
 * @param alternatives as parsed, with names unbound
 * @param types as typed
 * @param dependencies of which only the id and the need for success count
 * @param reservedFor the start of an advance reservation, or 0
 * @param key the same for a retry of the same submission, or empty
 */
public record Submission(
        JobProgram program,
        String name,
        String project,
        String queue,
        List<Request> alternatives,
        Filter filter,
        List<String> types,
        List<Dependency> dependencies,
        Array array,
        boolean held,
        long reservedFor,
        String commandLine,
        String key) {
    /**
     * How many jobs to make.
     *
     * @param size 0 for one job that is no array
     * @param parameters a line for each job, or none
     * @param cap how many may run at once, or 0 for any number
     */
    public record Array(int size, List<String> parameters, int cap) {
        public static final Array NONE = new Array(0, List.of(), 0);

        public static Array of(int size, int cap) {
            return new Array(size, List.of(), cap);
        }

        public static Array of(List<String> parameters, int cap) {
            return new Array(parameters.size(), List.copyOf(parameters), cap);
        }
    }

    public static Builder of(JobProgram program) {
        return new Builder(program);
    }

    /** Everything has a default. */
    public static final class Builder {
        private final JobProgram program;
        private String name = "";
        private String project = "";
        private String queue = "";
        private List<Request> alternatives = List.of(new Request(List.of(), Request.NO_WALLTIME));
        private Filter filter = Filter.ALWAYS;
        private List<String> types = List.of();
        private final List<Dependency> dependencies = new ArrayList<>();
        private Array array = Array.NONE;
        private boolean held;
        private long reservedFor;
        private String commandLine = "";
        private String key = "";

        private Builder(JobProgram program) {
            this.program = program;
        }

        public Builder name(String name) {
            this.name = name;
            return this;
        }

        public Builder project(String project) {
            this.project = project;
            return this;
        }

        public Builder queue(String queue) {
            this.queue = queue;
            return this;
        }

        public Builder alternatives(List<Request> alternatives) {
            this.alternatives = List.copyOf(alternatives);
            return this;
        }

        public Builder filter(Filter filter) {
            this.filter = filter;
            return this;
        }

        public Builder types(List<String> types) {
            this.types = List.copyOf(types);
            return this;
        }

        /** An array's id stands for all of its jobs. */
        public Builder after(long parent, boolean needsSuccess) {
            dependencies.add(new Dependency(parent, false, needsSuccess));
            return this;
        }

        public Builder array(Array array) {
            this.array = array;
            return this;
        }

        public Builder held(boolean held) {
            this.held = held;
            return this;
        }

        public Builder reservedFor(long start) {
            this.reservedFor = start;
            return this;
        }

        public Builder origin(String commandLine, String key) {
            this.commandLine = commandLine;
            this.key = key;
            return this;
        }

        public Submission build() {
            return new Submission(
                    program,
                    name,
                    project,
                    queue,
                    alternatives,
                    filter,
                    types,
                    List.copyOf(dependencies),
                    array,
                    held,
                    reservedFor,
                    commandLine,
                    key);
        }
    }
}
