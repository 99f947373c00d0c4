package dev.oarlock.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.query.Queries;
import dev.oarlock.server.results.QueryResult;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "oarsql",
        description =
                "Run a read-only SQL query on the cluster's database. With no query: a prompt, or standard input.",
        footer = {
            "  oarsql 'SELECT state, COUNT(*) FROM jobs GROUP BY state'",
            "  oarsql --csv 'SELECT * FROM gpu_hours_by_month' > hours.csv",
            "  oarsql < report.sql"
        })
public final class Oarsql extends ServerCommand {
    private static final int LONGEST_INPUT = 1 << 20;
    private static final int PAGE = 64 << 10;

    @Option(names = "--csv", description = "Print CSV, with a header.")
    private boolean csv;

    @Option(
            names = {"-J", "--json"},
            description = "Print a JSON list, with an object for each row.")
    private boolean json;

    @Option(names = "--columns", description = "List the tables and views that can be read, with their columns.")
    private boolean columns;

    @Option(
            names = "--grants",
            paramLabel = "NAME[@HOST]",
            description = "Print the grants that let a MariaDB account read the same.")
    private @Nullable String account;

    @Parameters(arity = "0..1", paramLabel = "QUERY", description = "One SELECT, in quotes.")
    private @Nullable String query;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (csv && json) {
            throw Refusal.malformed("give --csv or --json, not both");
        }
        if (countGiven(columns, account != null, query != null) > 1) {
            throw Refusal.malformed("give a query, --columns or --grants, but only one");
        }
        Queries queries = service().queries();
        if (account != null) {
            queries.grants(account).forEach(grant -> session.println(grant + ";"));
            return RelayCommand.exit(0);
        }
        ResultFormat format = csv ? ResultFormat.CSV : json ? ResultFormat.JSON : ResultFormat.TABLE;
        String given = columns ? queries.columnsQuery() : query;
        CompletableFuture<String> text = given != null
                ? CompletableFuture.completedFuture(given)
                : session.readFile("-", LONGEST_INPUT).thenApply(bytes -> new String(bytes, UTF_8));
        // A query blocks, so it stays off the threads that all commands share.
        return text.thenApplyAsync(sql -> print(session, sql, format), Background::run);
    }

    private int print(Session session, String sql, ResultFormat format) {
        CompletableFuture<Void> gone = new CompletableFuture<>();
        session.onClose(() -> gone.complete(null));
        try (QueryResult answer = service().queries().ask(caller(session), sql, gone)) {
            StringBuilder page = new StringBuilder();
            format.text(answer).forEachOrdered(piece -> {
                if (page.append(piece).length() >= PAGE) {
                    session.print(page.toString());
                    page.setLength(0);
                    answer.await(session.drained());
                }
            });
            session.print(page.toString());
            return 0;
        }
    }
}
