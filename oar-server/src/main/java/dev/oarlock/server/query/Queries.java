package dev.oarlock.server.query;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.AccountingSettings;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.results.QueryResult;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.query.ReadOnlySql;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Takes people's own SQL, a few queries at a time. */
public final class Queries {
    private static final int AT_ONCE = 16;
    private static final int AT_ONCE_FOR_ONE_USER = 8;

    private final ReadOnlySql sql;
    private final Runnable freshen;

    /** The user of each query that runs. */
    private final Map<Object, String> asking = new ConcurrentHashMap<>();

    /** Before each query, {@code freshen} brings the views up to date. */
    public Queries(Database database, AccountingSettings settings, Runnable freshen) {

        this.freshen = freshen;
        this.sql = new ReadOnlySql(database, settings);
    }

    /**
     * Blocks until the first row is ready. The caller closes the answer.
     *
     * @param unwanted completes if the caller has gone
     */
    public QueryResult ask(Caller caller, String text, CompletableFuture<?> unwanted) {
        String checked = QueryText.checked(text);
        Object ticket = enter(caller.user());
        try {
            freshen.run();
            return sql.run(caller, checked, unwanted, () -> asking.remove(ticket));
        } catch (RuntimeException e) {
            asking.remove(ticket);
            throw e;
        }
    }

    private synchronized Object enter(String user) {
        if (asking.size() >= AT_ONCE || Collections.frequency(asking.values(), user) >= AT_ONCE_FOR_ONE_USER) {
            throw Refusal.pastLimit("too many queries are running: the limit is " + AT_ONCE_FOR_ONE_USER
                    + " for one user, and " + AT_ONCE + " in all; try again when one has ended");
        }
        Object ticket = new Object();
        asking.put(ticket, user);
        return ticket;
    }

    /** A query for the readable tables and their columns. */
    public String columnsQuery() {
        return sql.columnsQuery();
    }

    /** The statements that let a MariaDB account read what oarsql reads. */
    public List<String> grants(String account) {
        return sql.grants(account);
    }
}
