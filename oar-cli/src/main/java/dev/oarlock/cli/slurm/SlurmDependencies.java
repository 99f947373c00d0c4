package dev.oarlock.cli.slurm;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.service.JobQueries;
import java.util.List;
import java.util.stream.Stream;

/** The value of {@code --dependency}. */
public record SlurmDependencies(List<Dependency> parents, boolean singleton) {
    public static SlurmDependencies parse(String typed, JobQueries jobs) {
        List<String> conditions = Stream.of(typed.split(",", -1))
                .map(String::strip)
                .filter(text -> !text.matches("0?"))
                .toList();
        return new SlurmDependencies(
                conditions.stream()
                        .filter(text -> !text.equals("singleton"))
                        .flatMap(text -> read(text, jobs))
                        .toList(),
                conditions.contains("singleton"));
    }

    private static Stream<Dependency> read(String condition, JobQueries jobs) {
        List<String> parts =
                List.of((condition.matches("[\\d_]+") ? "afterany:" + condition : condition).split(":", -1));
        Dependency.Milestone milestone = switch (parts.get(0)) {
            case "after" -> Dependency.Milestone.START;
            case "afterany" -> Dependency.Milestone.END;
            case "afterok" -> Dependency.Milestone.SUCCESS;
            case "afternotok" -> Dependency.Milestone.FAILURE;
            case "aftercorr" ->
                throw Refusal.impossible(
                        "--dependency: there is no aftercorr; use afterok on the whole array, or do both stages in each task");
            default ->
                throw Refusal.malformed(
                        "--dependency takes after, afterany, afterok or afternotok with ids, or singleton; not "
                                + Excerpt.of(condition));
        };
        if (condition.contains("?") || condition.contains("+") || parts.size() == 1) {
            throw Refusal.malformed("--dependency: write " + Excerpt.of(condition)
                    + " as in afterok:7:8,afterany:9. All must hold, so there is no ?; for a delay, use --begin");
        }
        return parts.stream()
                .skip(1)
                .flatMap(id -> id.matches("\\d{1,18}")
                        ? Stream.of(new Dependency(Long.parseLong(id), true, milestone))
                        : SlurmIds.require(jobs, List.of(id)).stream()
                                .map(job -> new Dependency(job.id(), false, milestone)));
    }
}
