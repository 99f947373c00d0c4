package dev.oarlock.server.rig;

import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.results.QueryResult;
import dev.oarlock.server.service.SchedulerService;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Queries as oarsql runs them. */
public final class Ask {
    private Ask() {}

    /** Each row with a blank between its values. */
    public static List<String> rows(SchedulerService service, String sql) {
        return rows(service, Rig.ADMIN, sql);
    }

    public static List<String> rows(SchedulerService service, Caller caller, String sql) {
        try (QueryResult answer = service.queries().ask(caller, sql, new CompletableFuture<>())) {
            List<String> rows = new ArrayList<>();
            for (var row = answer.next(); row.isPresent(); row = answer.next()) {
                rows.add(row.get().stream()
                        .map(value -> value instanceof BigDecimal number ? number.toPlainString() : "" + value)
                        .collect(Collectors.joining(" ")));
            }
            return rows;
        }
    }
}
