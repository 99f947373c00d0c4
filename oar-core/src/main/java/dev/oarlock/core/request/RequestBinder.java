package dev.oarlock.core.request;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Gives a typed request canonical names, and checks its shape. In a bound group no level comes twice, {@code host},
 * {@code cpu}, {@code gpu} and {@code core} come in that order, nothing follows {@code core}, only {@code gpu} has a
 * share, and a token pool is a group's only level.
 */
public final class RequestBinder {
    private static final List<String> NESTING = List.of(Level.HOST, Level.CPU, Level.GPU, Level.CORE);

    private final Vocabulary vocabulary;
    private final Consumer<String> notices;

    public RequestBinder(Vocabulary vocabulary, Consumer<String> notices) {
        this.vocabulary = vocabulary;
        this.notices = notices;
    }

    public Request bind(Request typed) {
        return new Request(typed.groups().stream().map(this::group).toList(), typed.walltime());
    }

    /** Narrows every group but the tokens by a bound condition. */
    public Request where(Request bound, Filter condition) {
        return new Request(
                bound.groups().stream()
                        .map(group -> isTokens(group) ? group : group.where(condition))
                        .toList(),
                bound.walltime());
    }

    /** Adds a group for each pool of licence tokens. */
    public Request withTokens(Request bound, Map<String, Integer> tokens) {
        List<Group> groups = new ArrayList<>(bound.groups());
        tokens.forEach((typed, count) -> {
            String pool = vocabulary
                    .resolve(typed)
                    .filter(vocabulary.tokenPools()::contains)
                    .orElseThrow(() -> Refusal.impossible("there are no tokens named " + Excerpt.of(typed) + "; "
                            + Spelling.hint(typed, vocabulary.tokenPools())));
            groups.add(Group.of(new Level(pool, Count.of(count))));
        });
        return new Request(groups, bound.walltime());
    }

    /** Whether a bound group asks for licence tokens, and not for hardware. */
    public boolean isTokens(Group group) {
        return group.levels().stream().anyMatch(level -> vocabulary.tokenPools().contains(level.property()));
    }

    private Group group(Group typed) {
        List<Level> levels = typed.levels().stream().map(this::level).toList();
        Group group = typed.withLevels(levels);
        if (isTokens(group)) {
            if (!group.equals(Group.of(levels.get(0)))) {
                throw Refusal.impossible("tokens are a group of their own, with no filter, other level or mem=;"
                        + " add them last, as in core=1,mem=4G+licence=2");
            }
            return group;
        }
        checkNesting(levels);
        if (group.coresPerHost() > 0 && group.level(Level.CORE).isPresent()) {
            throw Refusal.impossible("core= and cores_per_host= both give the number of cores; keep one");
        }
        if (group.gpuMemoryMb() > 0 && group.level(Level.GPU).isEmpty()) {
            throw Refusal.impossible("gpu_mem= is the memory of each GPU, so ask for one, as in gpu=0.25,gpu_mem=10G");
        }
        return group.filteredBy(vocabulary.bind(typed.filter(), notices));
    }

    private Level level(Level typed) {
        String name = vocabulary
                .resolve(typed.property())
                .orElseThrow(() -> Refusal.impossible("there is no resource " + Excerpt.of(typed.property()) + "; "
                        + Spelling.hint(typed.property(), vocabulary.levelNames())));
        if (typed.count().kind() == Count.Kind.SHARE && !name.equals(Level.GPU)) {
            throw Refusal.malformed("only a GPU can be shared; ask for a whole number of " + typed.property());
        }
        return new Level(name, typed.count());
    }

    private static void checkNesting(List<Level> levels) {
        for (int inner = 1; inner < levels.size(); inner++) {
            for (Level outer : levels.subList(0, inner)) {
                Level level = levels.get(inner);
                if (outer.property().equals(level.property())) {
                    throw Refusal.impossible("the level " + level.property() + " comes twice in one group; keep one");
                }
                int rank = NESTING.indexOf(level.property());
                if (outer.property().equals(Level.CORE) || (rank >= 0 && NESTING.indexOf(outer.property()) > rank)) {
                    throw Refusal.impossible("a " + outer.property() + " holds no " + level.property()
                            + "; put the larger first, as in " + level.text() + "/" + outer.text()
                            + (level.property().equals(Level.GPU) ? " (that many cores for each GPU)" : ""));
                }
            }
        }
    }
}
