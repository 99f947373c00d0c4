package dev.oarlock.core.plan.context;

import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.workload.Job;

/** How deep a plan goes: as far as a cycle needs, or on to a start for every job, which a {@link ForecastLog} records. */
public sealed interface PlanMode permits PlanMode.Present, ForecastLog {
    PlanMode CYCLE = new Present();

    /** Only what starts now matters, so planning stops once nothing more can, and no booking is recorded. */
    record Present() implements PlanMode {}

    default boolean stopsEarly() {
        return this instanceof Present;
    }

    default void aboutToBook(PlanContext context, Job job, long from) {}

    default void booked(Booking booking) {}
}
