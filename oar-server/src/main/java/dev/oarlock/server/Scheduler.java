package dev.oarlock.server;

import dev.oarlock.core.agent.CacheReport;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.server.admission.Admission;
import dev.oarlock.server.admission.AdmissionPlugin;
import dev.oarlock.server.admission.AdmissionPlugins;
import dev.oarlock.server.admission.Memberships;
import dev.oarlock.server.calendar.Routines;
import dev.oarlock.server.config.PlanningSettings;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.controller.AgentListener;
import dev.oarlock.server.controller.AgentSender;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.controller.NodeEvents;
import dev.oarlock.server.data.CacheReports;
import dev.oarlock.server.data.Prefetching;
import dev.oarlock.server.decision.GpuLoads;
import dev.oarlock.server.energy.PowerSaver;
import dev.oarlock.server.forecast.ForecastWorker;
import dev.oarlock.server.learning.Models;
import dev.oarlock.server.learning.Shadows;
import dev.oarlock.server.learning.SiteModels;
import dev.oarlock.server.notify.Notifier;
import dev.oarlock.server.plugins.PluginFolder;
import dev.oarlock.server.plugins.TimedRunner;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.usage.Utilisation;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A scheduler on an open database, with no sockets: the controller, the forecaster and the service. */
public final class Scheduler implements AutoCloseable {
    /** A forecast plans the whole queue, where a cycle stops early. */
    private static final int FORECAST_TIME_FACTOR = 10;

    private final TimedRunner cycleRunner;
    private final TimedRunner forecastRunner;
    private final TimedRunner admissionRunner;
    private final Controller controller;
    private final ForecastWorker forecaster;
    private final Routines routines = new Routines();
    private final Utilisation utilisation;
    private final CacheReports caches;
    private final Prefetching prefetching;
    private final PlanningSettings planning;
    private final PowerSaver powerSaver;
    private final List<String> pluginProblems;
    private final Memberships memberships;
    private final Notifier notifier;
    private final Shadows shadows;
    private final Models models;
    private final SchedulerService service;

    /** Takes the database over and reads it. Nothing is decided before {@link #start}. */
    public Scheduler(Database database, Settings settings, PluginFolder plugins, InstantSource clock) {
        SiteModels shelf = new SiteModels(database);
        Policies policies = plugins.policies().plusChanging(shelf::policies);
        Duration limit = settings.planning().policyTimeLimit();
        cycleRunner = new TimedRunner(limit);
        forecastRunner = new TimedRunner(limit.multipliedBy(FORECAST_TIME_FACTOR));
        Planner planner = new Planner(policies, forecastRunner);
        controller = new Controller(database, settings, new Planner(policies, cycleRunner), clock);
        forecaster = new ForecastWorker(controller, planner, database);
        utilisation = new Utilisation(database, controller, settings.usage(), routines);
        caches = new CacheReports(database, controller);
        prefetching = new Prefetching(controller, planner);
        planning = settings.planning();
        powerSaver = new PowerSaver(controller, forecaster::forecast, settings.planning());
        admissionRunner = new TimedRunner(limit);
        memberships = new Memberships(controller);
        Admission admission = new Admission(
                settings,
                planner,
                new AdmissionPlugins(plugins.load(AdmissionPlugin.class), admissionRunner),
                memberships);
        pluginProblems = Stream.concat(plugins.problems().stream(), shelf.problems().stream())
                .toList();
        shadows = new Shadows(controller, policies, database);
        models = new Models(shelf, policies, controller, shadows);
        service = new SchedulerService(
                controller, settings, policies, planner, admission, database, forecaster, utilisation, caches);
        notifier = new Notifier(database, controller, settings.notices());
    }

    public void start(AgentSender agents) {
        startWithoutCalendar(agents);
        routines.start();
    }

    /** For a clock that is not the wall's, which Quartz cannot follow. Routines are then the caller's to run. */
    public void startWithoutCalendar(AgentSender agents) {
        notifier.start(agents);
        if (planning.data().prefetch()) {
            prefetching.start(agents);
        }
        controller.start(agents);
        forecaster.start();
        service.accounting().schedule(routines);
        service.recurrences().occurrences().schedule(routines);
        powerSaver.schedule(routines);
        memberships.schedule(routines);
        shadows.schedule(routines);
        pluginProblems.forEach(problem -> controller.change(tx -> tx.siteEvent("PLUGIN_SKIPPED", problem)));
    }

    public SchedulerService service() {
        return service;
    }

    /** Utilisation and the runs of notices go round the controller, and all else that agents say goes to it. */
    public AgentListener listener() {
        return new NodeEvents(controller) {
            @Override
            public void connected(Hello hello) {
                Map<Boolean, List<RunReport>> ofNotices = hello.reports().stream()
                        .collect(Collectors.partitioningBy(report -> RunSpec.isNotice(report.run())));
                hello.names().forEach(prefetching::connected);
                hello.names().forEach(caches::connected);
                super.connected(new Hello(hello.nodes(), ofNotices.getOrDefault(false, List.of())));
                ofNotices.getOrDefault(true, List.of()).forEach(notifier::reported);
            }

            @Override
            public void reported(RunReport report) {
                if (RunSpec.isNotice(report.run())) {
                    notifier.reported(report);
                } else {
                    super.reported(report);
                }
            }

            @Override
            public void measured(UsageReport report) {
                utilisation.add(report);
                UsageReport.NodeLoad load = report.load();
                if (load != null && planning.jobsPerGpu() > 0) {
                    controller.change(tx -> GpuLoads.take(tx, report.node(), load.gpus()));
                }
            }

            @Override
            public void cached(CacheReport report) {
                caches.add(report);
            }
        };
    }

    public Utilisation utilisation() {
        return utilisation;
    }

    public Models models() {
        return models;
    }

    public Shadows shadows() {
        return shadows;
    }

    public Routines routines() {
        return routines;
    }

    public PowerSaver powerSaver() {
        return powerSaver;
    }

    public Controller controller() {
        return controller;
    }

    @Override
    public void close() {
        shadows.close();
        routines.close();
        notifier.close();
        utilisation.close();
        prefetching.close();
        forecaster.close();
        controller.close();
        caches.close();
        service.close();
        admissionRunner.close();
        cycleRunner.close();
        forecastRunner.close();
    }
}
