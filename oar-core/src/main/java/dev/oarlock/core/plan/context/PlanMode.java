package dev.oarlock.core.plan.context;

import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.workload.Job;

/** How deep a plan goes: as far as a cycle needs, or on to a start for every job, which a {@link ForecastLog} records. */
public sealed interface PlanMode permits PlanMode.CycleOnly, ForecastLog {
    static PlanMode cycle() {
        return new CycleOnly();
    }

    /** Only what starts now matters, so planning stops once nothing more can, and no booking is recorded. */
    record CycleOnly() implements PlanMode {}

    default boolean stopsEarly() {
        return this instanceof CycleOnly;
    }

    default void aboutToBook(PlanContext context, Job job, long from) {}

    default void booked(Booking booking) {}
}
