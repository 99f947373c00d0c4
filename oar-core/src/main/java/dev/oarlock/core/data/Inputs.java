package dev.oarlock.core.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The inputs of a submission.
 *
 * @param common those of every job
 * @param shards a further path for each job of the array, or none
 */
public record Inputs(List<Input> common, List<String> shards) {
    public static final Inputs NONE = new Inputs(List.of(), List.of());

    private static final String SHARD = "SHARD";
    private static final int MOST = 64;
    private static final int MOST_SHARD_BYTES = 8 << 20;

    public Inputs {
        common = List.copyOf(common);
        shards = List.copyOf(shards);
    }

    /** From what a user gave. Refuses names that clash, and what is past the limits. */
    public static Inputs checked(List<Input> common, List<String> shards) {
        if (common.size() > MOST) {
            throw Refusal.limit("the job has more inputs than the limit of " + MOST + "; name their folder");
        }
        Set<String> names = new HashSet<>(shards.isEmpty() ? List.of() : List.of(SHARD));
        for (Input input : common) {
            if (!names.add(input.name())) {
                throw Refusal.malformed("two inputs would be " + input.variable() + "; give one another name");
            }
        }
        if (shards.stream().mapToLong(path -> path.getBytes(UTF_8).length).sum() > MOST_SHARD_BYTES) {
            throw Refusal.limit("the shards' paths are longer together than the limit of 8 MiB; make fewer");
        }
        return new Inputs(common, shards.stream().map(Input::checkedPath).toList());
    }

    public boolean any() {
        return !common.isEmpty() || !shards.isEmpty();
    }

    /** Those of one job, by its place in the array, from 1. */
    public List<Input> of(int index) {
        return shards.isEmpty()
                ? common
                : Stream.concat(common.stream(), Stream.of(new Input(SHARD, shards.get(index - 1))))
                        .toList();
    }

    public List<String> pathsOf(int index) {
        return any() ? of(index).stream().map(Input::path).distinct().toList() : List.of();
    }
}
