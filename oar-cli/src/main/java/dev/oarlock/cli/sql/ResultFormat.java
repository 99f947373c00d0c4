package dev.oarlock.cli.sql;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.oarlock.cli.output.CsvLine;
import dev.oarlock.server.results.QueryResult;
import java.math.BigDecimal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How oarsql prints a result. Rows are taken as they come, so a result may be of any length. */
enum ResultFormat {
    TABLE {
        @Override
        Stream<String> text(QueryResult answer) {
            return new TextTable(answer).lines();
        }
    },

    CSV {
        @Override
        Stream<String> text(QueryResult answer) {
            return Stream.<List<? extends @Nullable Object>>concat(Stream.of(answer.columns()), rows(answer))
                    .map(CsvLine::of);
        }
    },

    JSON {
        @Override
        Stream<String> text(QueryResult answer) {
            List<String> keys = distinct(answer.columns());
            AtomicBoolean any = new AtomicBoolean();
            return Stream.concat(
                    rows(answer).map(row -> (any.getAndSet(true) ? ",\n" : "[\n") + object(keys, row)),
                    Stream.of(any).map(some -> some.get() ? "\n]\n" : "[]\n"));
        }
    };

    abstract Stream<String> text(QueryResult answer);

    static Stream<List<@Nullable Object>> rows(QueryResult answer) {
        return Stream.generate(answer::next).takeWhile(Optional::isPresent).map(Optional::orElseThrow);
    }

    /** A join can give two columns one name, and an object would lose the first. */
    private static List<String> distinct(List<String> columns) {
        Set<String> keys = new LinkedHashSet<>();
        for (String column : columns) {
            String key = column;
            for (int count = 2; !keys.add(key); count++) {
                key = column + "_" + count;
            }
        }
        return List.copyOf(keys);
    }

    private static String object(List<String> keys, List<@Nullable Object> row) {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (int at = 0; at < keys.size(); at++) {
            Object value = row.get(at);
            if (value instanceof BigDecimal number) {
                object.put(keys.get(at), new BigDecimal(number.toPlainString()));
            } else {
                object.putPOJO(keys.get(at), value);
            }
        }
        return object.toString();
    }
}
