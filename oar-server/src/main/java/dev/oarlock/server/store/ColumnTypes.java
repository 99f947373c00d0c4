package dev.oarlock.server.store;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.oarlock.core.agent.KeptScript;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.data.Inputs;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.json.Json;
import dev.oarlock.server.request.ArrayIndices;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.request.RequestJson;
import dev.oarlock.server.state.ParameterLines;
import dev.oarlock.server.state.RunProgress;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.generic.GenericType;
import org.jdbi.v3.core.mapper.RowMapperFactory;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;
import org.jspecify.annotations.Nullable;

/** Teaches Jdbi to read any record from a row, and says how the values that SQL has no type for are spelled in a column. */
final class ColumnTypes {
    private record TextForm<T>(
            Function<T, @Nullable String> write,
            Function<String, T> read,
            @Nullable T ofNull) {
        TextForm(Function<T, @Nullable String> write, Function<String, T> read) {
            this(write, read, null);
        }
    }

    private static final Map<Type, TextForm<?>> TEXT_FORMS = Map.ofEntries(
            Map.entry(JobState.class, new TextForm<>(JobState::text, JobState::parse)),
            Map.entry(UUID.class, new TextForm<>(UUID::toString, UUID::fromString)),
            Map.entry(ZoneId.class, new TextForm<>(ZoneId::getId, ZoneId::of)),
            Map.entry(RunProgress.class, new TextForm<>(RunProgress::letters, RunProgress::new)),
            Map.entry(
                    Filter.class,
                    new TextForm<Filter>(
                            filter -> filter.equals(Filter.ALWAYS) ? "" : filter.text(),
                            text -> text.isEmpty() ? Filter.ALWAYS : Filter.stored(text))),
            Map.entry(
                    Inputs.class,
                    new TextForm<>(inputs -> inputs.any() ? Json.text(inputs) : null, json(Inputs.class), Inputs.NONE)),
            asJson(Hardware.class),
            Map.entry(JobRequest.class, new TextForm<>(Json::text, RequestJson::read)),
            asJson(ParameterLines.class),
            asJson(KeptScript.class),
            asJson(SlurmJob.class),
            Map.entry(ArrayIndices.class, new TextForm<>(ArrayIndices::text, ArrayIndices::parse)),
            asJson(new GenericType<Map<String, String>>() {}.getType()),
            withCommas(new GenericType<List<String>>() {}, words -> words.toList()),
            withCommas(
                    new GenericType<List<Long>>() {},
                    words -> words.map(Long::valueOf).toList()),
            withCommas(
                    new GenericType<Set<UUID>>() {},
                    words -> words.map(UUID::fromString).collect(Collectors.toSet())));

    private ColumnTypes() {}

    static Jdbi install(Jdbi jdbi) {
        TEXT_FORMS.forEach((type, form) -> jdbi.registerColumnMapper(type, (row, column, context) -> {
            String text = row.getString(column);
            return text == null ? form.ofNull() : form.read().apply(text);
        }));
        return jdbi.registerRowMapper((RowMapperFactory)
                (type, config) -> type instanceof Class<?> plain && plain.isRecord() && !TEXT_FORMS.containsKey(type)
                        ? Optional.of(ConstructorMapper.of(plain))
                        : Optional.empty());
    }

    /** Turns a value of this type into what JDBC takes. */
    @SuppressWarnings("unchecked") // A form is filed under the type that it handles.
    static Function<Object, @Nullable Object> writer(Type type) {
        TextForm<Object> form = (TextForm<Object>) TEXT_FORMS.get(type);
        return form != null
                ? form.write()::apply
                : value -> value instanceof Enum<?> constant ? constant.name() : value;
    }

    private static Map.Entry<Type, TextForm<?>> asJson(Type type) {
        return Map.entry(type, new TextForm<>(Json::text, json(type)));
    }

    private static <T> Function<String, T> json(Type type) {
        return text -> {
            ObjectReader reader = Json.reader();
            try {
                return reader.forType(reader.getTypeFactory().constructType(type))
                        .readValue(text);
            } catch (JsonProcessingException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    private static <C extends Collection<?>> Map.Entry<Type, TextForm<?>> withCommas(
            GenericType<C> type, Function<Stream<String>, C> read) {
        return Map.entry(
                type.getType(),
                new TextForm<C>(
                        items -> items.stream().map(String::valueOf).collect(Collectors.joining(",")),
                        text -> read.apply(text.isEmpty() ? Stream.empty() : Stream.of(text.split(",", -1)))));
    }
}
