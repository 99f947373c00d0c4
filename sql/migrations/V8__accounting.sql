-- Totals that outlive the jobs. A job is added when it has ended, in the transaction that moves a mark past the event
-- of its ending, so it is added once.

-- One row.
CREATE TABLE accounting_mark (
    id INT NOT NULL PRIMARY KEY,
    -- Ids in job_event. The second mark follows the first, since a job's last measurements arrive after its end.
    held_through BIGINT NOT NULL,
    measured_through BIGINT NOT NULL,
    -- Jobs that ended before this time may have been deleted. 0 if none was.
    purged_before BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
INSERT INTO accounting_mark VALUES (1, 0, 0, 0);

-- Everything is added twice: to its day and to its month.
CREATE TABLE usage_total (
    whole_month BOOLEAN NOT NULL,
    window_start BIGINT NOT NULL,
    user_name VARCHAR(255) NOT NULL,
    project VARCHAR(255) NOT NULL,
    queue_name VARCHAR(255) NOT NULL,
    -- Its last second.
    window_stop BIGINT NOT NULL,
    -- 2031-03-07 or 2031-03.
    window_name VARCHAR(16) NOT NULL,
    -- Those that first started in the window, and how long they had waited.
    jobs BIGINT NOT NULL,
    wait_seconds BIGINT NOT NULL,
    longest_wait_seconds BIGINT NOT NULL,
    -- Held. Whole numbers, so that a sum does not depend on its order.
    core_seconds BIGINT NOT NULL,
    gpu_milliseconds BIGINT NOT NULL,
    nested_gpu_milliseconds BIGINT NOT NULL,
    memory_mb_seconds BIGINT NOT NULL,
    -- The same amounts, for the whole walltime.
    asked_core_seconds BIGINT NOT NULL,
    asked_gpu_milliseconds BIGINT NOT NULL,
    -- From run_usage.
    cpu_seconds DOUBLE NOT NULL,
    gpu_measured_seconds DOUBLE NOT NULL,
    gpu_busy_seconds DOUBLE NOT NULL,
    gpu_idle_seconds DOUBLE NOT NULL,
    gpu_joules DOUBLE NOT NULL,
    PRIMARY KEY (whole_month, window_start, user_name, project, queue_name)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- OAR's table, in core-seconds.
CREATE VIEW accounting AS
SELECT
    window_start,
    window_stop,
    user_name AS accounting_user,
    project AS accounting_project,
    queue_name,
    'ASKED' AS consumption_type,
    asked_core_seconds AS consumption
FROM usage_total
WHERE whole_month = FALSE AND asked_core_seconds > 0
UNION ALL
SELECT window_start, window_stop, user_name, project, queue_name, 'USED', core_seconds
FROM usage_total
WHERE whole_month = FALSE AND core_seconds > 0;

-- A DOUBLE is cast for, since the two databases divide whole numbers differently.
CREATE VIEW usage_by_day AS
SELECT
    window_name AS `day`,
    window_start,
    user_name,
    project,
    queue_name,
    jobs,
    CAST(gpu_milliseconds AS DOUBLE) / 3600000 AS gpu_hours,
    CAST(core_seconds AS DOUBLE) / 3600 AS core_hours,
    CAST(memory_mb_seconds AS DOUBLE) / 3686400 AS memory_gb_hours,
    gpu_busy_seconds / 3600 AS busy_gpu_hours,
    gpu_idle_seconds / 3600 AS idle_gpu_hours,
    gpu_joules / 3600000 AS gpu_kwh,
    wait_seconds
FROM usage_total
WHERE whole_month = FALSE AND (jobs > 0 OR core_seconds > 0 OR gpu_milliseconds > 0);

CREATE VIEW gpu_hours_by_month AS
SELECT
    window_name AS `month`,
    user_name,
    project,
    queue_name,
    jobs,
    CAST(gpu_milliseconds AS DOUBLE) / 3600000 AS gpu_hours,
    CAST(nested_gpu_milliseconds AS DOUBLE) / 3600000 AS nested_gpu_hours,
    CAST(core_seconds AS DOUBLE) / 3600 AS core_hours,
    CAST(memory_mb_seconds AS DOUBLE) / 3686400 AS memory_gb_hours
FROM usage_total
WHERE whole_month = TRUE AND (jobs > 0 OR core_seconds > 0 OR gpu_milliseconds > 0);

CREATE VIEW asked_and_used_by_month AS
SELECT
    window_name AS `month`,
    user_name,
    project,
    queue_name,
    CAST(asked_gpu_milliseconds AS DOUBLE) / 3600000 AS asked_gpu_hours,
    CAST(gpu_milliseconds AS DOUBLE) / 3600000 AS gpu_hours,
    gpu_busy_seconds / 3600 AS busy_gpu_hours,
    CAST(asked_core_seconds AS DOUBLE) / 3600 AS asked_core_hours,
    CAST(core_seconds AS DOUBLE) / 3600 AS core_hours,
    cpu_seconds / 3600 AS busy_core_hours
FROM usage_total
WHERE whole_month = TRUE;

CREATE VIEW idle_gpu_hours_by_month AS
SELECT
    window_name AS `month`,
    user_name,
    project,
    queue_name,
    gpu_measured_seconds / 3600 AS measured_gpu_hours,
    gpu_busy_seconds / 3600 AS busy_gpu_hours,
    gpu_idle_seconds / 3600 AS idle_gpu_hours
FROM usage_total
WHERE whole_month = TRUE AND gpu_measured_seconds > 0;

CREATE VIEW waits_by_month AS
SELECT
    window_name AS `month`,
    user_name,
    project,
    queue_name,
    jobs,
    wait_seconds,
    CAST(wait_seconds AS DOUBLE) / CAST(jobs AS DOUBLE) AS mean_wait_seconds,
    longest_wait_seconds
FROM usage_total
WHERE whole_month = TRUE AND jobs > 0;

CREATE VIEW energy_by_month AS
SELECT window_name AS `month`, user_name, project, queue_name, gpu_joules / 3600000 AS gpu_kwh
FROM usage_total
WHERE whole_month = TRUE AND gpu_joules > 0;

-- What the totals are made from: every start of every job. A job that went back to the queue has several, of which
-- the earlier ones count only if their command started.
CREATE VIEW job_runs AS
SELECT
    j.id AS job_id,
    r.uuid AS run_uuid,
    s.user_name,
    s.project,
    s.queue_name,
    GREATEST(j.submitted_at, COALESCE(s.reserved_for, 0)) AS wanted_from,
    COALESCE(r.started_at, r.allocated_at) AS start_time,
    CASE WHEN r.id = j.run_id THEN j.stopped_at ELSE r.released_at END AS stop_time,
    r.walltime,
    r.cores,
    r.gpu_thousandths,
    r.memory_mb,
    r.parent_job_id,
    r.end_cause
FROM job j
JOIN run r ON r.job_id = j.id
JOIN spec s ON s.id = j.spec_id
WHERE r.id = j.run_id OR r.started_at IS NOT NULL;
