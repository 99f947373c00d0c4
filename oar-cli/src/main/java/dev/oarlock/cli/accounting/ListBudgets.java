package dev.oarlock.cli.accounting;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.server.service.Budgets;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Session;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "budget",
        description = "Show the balances of the budgets that your jobs pay into, in GPU-hours weighted by model.",
        footer = {"  oar budget", "  oar budget --all"})
public final class ListBudgets extends ServerCommand {
    @Option(names = "--all", description = "Show everyone's.")
    private boolean all;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        ZoneId zone = service().accounting().zone();
        Budgets budgets = service().budgets();
        return CompletableFuture.supplyAsync(
                        () -> all ? budgets.all(session.user()) : budgets.of(session.user()), Background::run)
                .thenCompose(balances -> Columns.print(
                        session,
                        List.of("FOR", "BUDGET", "USED", "HELD", "LEFT", "WHEN USED UP", "LAST DAY (" + zone + ")"),
                        balances.stream()
                                .map(balance -> List.of(
                                        balance.holder().brief(),
                                        balance.budget().text(),
                                        hours(balance.used()),
                                        hours(balance.held()),
                                        hours(balance.left()),
                                        balance.budget().demotes() ? "best effort" : "wait",
                                        LocalDate.ofInstant(
                                                Instant.ofEpochSecond(
                                                        balance.period().end() - 1),
                                                zone))),
                        all ? "no budget is in force" : "no budget binds your jobs; --all shows everyone's"));
    }

    static BigDecimal hours(double hours) {
        return BigDecimal.valueOf(hours).setScale(2, RoundingMode.HALF_UP);
    }
}
