package dev.oarlock.sim.report;

import dev.oarlock.core.replay.UserOutcome;
import dev.oarlock.sim.report.ReplayFigure.Unit;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * One number that is reported of each user, in every format.
 *
 * @param key its name in JSON and CSV
 * @param label its name in tables
 */
record UserFigure(String key, String label, Unit unit, ToDoubleFunction<UserOutcome> measure) {
    static final List<UserFigure> ALL = List.of(
            new UserFigure("jobs", "Jobs", Unit.COUNT, UserOutcome::jobs),
            new UserFigure("mean_wait", "Mean wait", Unit.MEAN_SECONDS, UserOutcome::meanWait),
            new UserFigure("max_wait", "Longest wait", Unit.SECONDS, user -> (double) user.maxWait()),
            new UserFigure("share_received", "Received", Unit.FRACTION, UserOutcome::shareReceived),
            new UserFigure("share_due", "Due", Unit.FRACTION, UserOutcome::shareDue),
            new UserFigure("time_owed", "Time owed", Unit.SECONDS, UserOutcome::timeOwed));
    static final List<String> LEGEND = List.of(
            "Received and due are shares of the cluster, while the user had work waiting.",
            "Time owed is how long they would need their due share to make up the difference.");

    private static final int LONGEST_NAME = 24;

    /** For programs. */
    BigDecimal value(UserOutcome user) {
        return ReplayFigure.rounded(measure.applyAsDouble(user), unit);
    }

    static List<String> headings() {
        return Stream.concat(Stream.of("User"), ALL.stream().map(UserFigure::label))
                .toList();
    }

    /** For people: a row under the {@link #headings}. */
    static List<String> row(UserOutcome user) {
        return Stream.concat(
                        Stream.of(user.user().isEmpty() ? "unknown" : ReportText.shortened(user.user(), LONGEST_NAME)),
                        ALL.stream().map(figure -> ReplayFigure.text(figure.measure.applyAsDouble(user), figure.unit)))
                .toList();
    }
}
