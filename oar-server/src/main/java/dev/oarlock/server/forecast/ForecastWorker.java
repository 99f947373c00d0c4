package dev.oarlock.server.forecast;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.server.concurrent.Threads;
import dev.oarlock.server.controller.CommittedState;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.PredictionTable;
import java.util.TreeMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Predicts the starts of waiting jobs off the controller's thread, from its snapshots, and stores them. */
public final class ForecastWorker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ForecastWorker.class);
    private static final Forecast NONE = new Forecast(new TreeMap<>(), new TreeMap<>());

    /** A forecast this cheap is made for whoever asks, so that they never see an old one. */
    private static final long CHEAP_MILLIS = 50;

    /** Past so many new jobs, as after a restart, the cost of the last forecast says nothing of the next. */
    private static final int CHEAP_GROWTH = 2000;

    private static final long SHORTEST_REST_MILLIS = 1000;

    /** With a long queue, forecasting takes at most a tenth of one core. */
    private static final int REST_PER_WORK = 9;

    /** Jobs that overrun push predictions on, even if no row changes. */
    private static final long STALE_SECONDS = 30;

    private final Controller controller;
    private final Planner planner;
    private final PredictionTable table;
    private final ScheduledThreadPoolExecutor worker = new ScheduledThreadPoolExecutor(1, Threads.named("forecaster"));
    private volatile TimedForecast last = new TimedForecast(null, 0, NONE, 0);

    private record TimedForecast(@Nullable CommittedState from, long time, Forecast forecast, long millis) {}

    public ForecastWorker(Controller controller, Planner planner, Database database) {
        this.controller = controller;
        this.planner = planner;
        this.table = new PredictionTable(database);
    }

    public void start() {
        again(SHORTEST_REST_MILLIS);
    }

    /** Up to date unless the queue is long. Then it is the last that was made, and may lack the newest jobs. */
    public Forecast forecast() {
        TimedForecast made = last;
        int growth = controller.committed().snapshot().backlog().size()
                - (made.from() == null ? 0 : made.from().snapshot().backlog().size());
        return made.millis() <= CHEAP_MILLIS && growth <= CHEAP_GROWTH
                ? refreshed().forecast()
                : made.forecast();
    }

    @SuppressWarnings("ReferenceEquality") // States are immutable, and comparing them would cost O(jobs).
    private synchronized TimedForecast refreshed() {
        CommittedState view = controller.committed();
        long now = controller.now();
        CommittedState before = last.from();
        if (before == null || before.state() != view.state() || Math.abs(now - last.time()) >= STALE_SECONDS) {
            long began = System.nanoTime();
            Forecast forecast = planner.forecast(view.snapshot(), now);
            last = new TimedForecast(view, now, forecast, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
        }
        return last;
    }

    private void work() {
        long began = System.nanoTime();
        try {
            table.replace(refreshed().forecast().predictions().values());
        } catch (RuntimeException e) {
            LOG.error("A forecast failed", e);
        }
        again(Math.max(SHORTEST_REST_MILLIS, REST_PER_WORK * TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began)));
    }

    private void again(long millis) {
        if (!worker.isShutdown()) {
            var unused = worker.schedule(this::work, millis, TimeUnit.MILLISECONDS);
        }
    }

    /** It is not interrupted, since H2 closes a file that an interrupted thread writes to. */
    @Override
    public void close() {
        worker.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        worker.shutdown();
    }
}
