-- OAR's tables, so that a site's queries keep working. As in OAR, a time or an id that is not set is 0.

-- A job's moldable id is its own id. An id that was worked out could use no index, and every join would be quadratic.
CREATE VIEW jobs AS
SELECT
    j.id AS job_id,
    j.array_id,
    j.array_index,
    NULLIF(s.name, '') AS job_name,
    s.user_name AS job_user,
    s.project,
    s.queue_name,
    CASE WHEN s.interactive THEN 'INTERACTIVE' ELSE 'PASSIVE' END AS job_type,
    j.state,
    CASE WHEN s.reserved_for IS NULL THEN 'None' ELSE 'Scheduled' END AS reservation,
    CASE WHEN j.parameters = '' THEN s.command ELSE CONCAT(s.command, ' ', j.parameters) END AS command,
    s.directory AS launching_directory,
    s.properties,
    -- The command line is its owner's alone, and a view cannot tell who reads it.
    '' AS initial_request,
    COALESCE(j.end_message, '') AS message,
    j.submitted_at AS submission_time,
    COALESCE(r.started_at, r.allocated_at, s.reserved_for, 0) AS start_time,
    CASE WHEN j.run_id IS NULL THEN 0 ELSE j.stopped_at END AS stop_time,
    j.wait_status AS exit_code,
    CASE WHEN j.run_id IS NULL THEN 0 ELSE j.id END AS assigned_moldable_job,
    COALESCE(j.resubmit_of, 0) AS resubmit_job_id,
    j.stdout AS stdout_file,
    j.stderr AS stderr_file,
    NULLIF(s.notification, '') AS notify,
    s.checkpoint_seconds AS checkpoint,
    COALESCE(s.checkpoint_signal, 12) AS checkpoint_signal,
    CASE WHEN j.stopped_at > 0 THEN 'YES' ELSE 'NO' END AS accounted,
    CASE WHEN r.suspended_at IS NOT NULL OR r.suspended_seconds > 0 THEN 'YES' ELSE 'NO' END AS suspended
FROM job j
JOIN spec s ON s.id = j.spec_id
LEFT JOIN run r ON r.id = j.run_id;

-- The alternative that a job got or, until it starts, its first. job_alternatives has them all.
CREATE VIEW moldable_job_descriptions AS
SELECT
    j.id AS moldable_id,
    j.id AS moldable_job_id,
    COALESCE(r.walltime, q.walltime) AS moldable_walltime,
    CASE WHEN j.stopped_at = 0 THEN 'CURRENT' ELSE 'LOG' END AS moldable_index
FROM job j
JOIN spec_request q ON q.spec_id = j.spec_id AND q.alternative = 0
LEFT JOIN run r ON r.id = j.run_id;

CREATE VIEW job_alternatives AS
SELECT j.id AS job_id, q.alternative, q.request, q.walltime
FROM job j
JOIN spec_request q ON q.spec_id = j.spec_id;

CREATE VIEW assigned_resources AS
SELECT
    j.id AS moldable_job_id,
    c.resource_id,
    CASE WHEN j.stopped_at = 0 THEN 'CURRENT' ELSE 'LOG' END AS assigned_resource_index
FROM job j
JOIN allocation a ON a.run_id = j.run_id
JOIN core c ON c.pool_id = a.pool_id AND c.place >= a.first_core AND c.place < a.first_core + a.amount;

CREATE VIEW job_types AS
SELECT j.id AS job_id, t.type, CASE WHEN j.stopped_at = 0 THEN 'CURRENT' ELSE 'LOG' END AS types_index
FROM job j
JOIN spec_type t ON t.spec_id = j.spec_id;

CREATE VIEW job_dependencies AS
SELECT
    j.id AS job_id,
    d.parent_id AS job_id_required,
    CASE WHEN j.stopped_at = 0 THEN 'CURRENT' ELSE 'LOG' END AS job_dependency_index
FROM job j
JOIN spec_dependency d ON d.spec_id = j.spec_id;

CREATE VIEW job_state_logs AS
SELECT
    e.id AS job_state_log_id,
    e.job_id,
    e.state AS job_state,
    e.logged_at AS date_start,
    COALESCE((
        SELECT MIN(n.logged_at) FROM job_event n WHERE n.job_id = e.job_id AND n.id > e.id AND n.state IS NOT NULL
    ), 0) AS date_stop
FROM job_event e
WHERE e.state IS NOT NULL;

CREATE VIEW event_logs AS
SELECT id AS event_id, type, job_id, logged_at AS date, description, 'NO' AS to_check
FROM job_event
WHERE type IS NOT NULL;

CREATE VIEW queues AS
SELECT
    name AS queue_name,
    priority,
    policy AS scheduler_policy,
    CASE WHEN enabled THEN 'Active' ELSE 'notActive' END AS state
FROM queue;

CREATE VIEW gantt_jobs_predictions_visu AS
SELECT j.id AS moldable_job_id, COALESCE(r.started_at, r.allocated_at, p.start_time) AS start_time
FROM job j
LEFT JOIN run r ON r.id = j.run_id
LEFT JOIN prediction p ON p.job_id = j.id
WHERE j.stopped_at = 0 AND COALESCE(r.allocated_at, p.start_time) IS NOT NULL;

-- The columns of resources that every site has. A core that is gone stays, Dead, for the jobs that ran on it.
CREATE VIEW resources_built_in AS
SELECT
    c.resource_id,
    'default' AS type,
    n.name AS network_address,
    CASE WHEN p.retired THEN 'Dead' ELSE n.state END AS state,
    'UnChanged' AS next_state,
    CASE WHEN p.retired THEN 4 WHEN n.state = 'Alive' THEN 1 WHEN n.state = 'Absent' THEN 2
        WHEN n.state = 'Suspected' THEN 3 ELSE 4 END AS state_num,
    'NO' AS finaud_decision,
    'NO' AS next_finaud_decision,
    'NO' AS suspended_jobs,
    0 AS scheduler_priority,
    p.first_core + c.place AS cpuset,
    'YES' AS besteffort,
    'NO' AS desktop_computing,
    CASE WHEN n.drained_by_administrator = '' AND n.drained_by_health = '' AND n.launch_failures < 3
        THEN 'NO' ELSE 'YES' END AS drain,
    0 AS expiry_date,
    0 AS last_job_date,
    CASE WHEN n.declared_as = 'ALIVE' THEN 2147483647 ELSE 0 END AS available_upto,
    0 AS last_available_upto,
    n.name AS host,
    p.cpu_id AS cpu,
    c.resource_id AS core,
    n.id AS node_id
FROM core c
JOIN pool p ON p.id = c.pool_id
JOIN node n ON n.id = p.node_id;

-- The server replaces this with one that has a further column for each property.
CREATE VIEW resources AS SELECT * FROM resources_built_in;

-- Each stretch of time that a core's node spent in one state.
CREATE VIEW resource_logs AS
SELECT
    c.resource_id,
    'state' AS attribute,
    e.state AS `value`,
    e.logged_at AS date_start,
    COALESCE((
        SELECT MIN(n.logged_at) FROM site_event n WHERE n.node_id = e.node_id AND n.id > e.id AND n.state <> e.state
    ), 0) AS date_stop
FROM site_event e
JOIN pool p ON p.node_id = e.node_id
JOIN core c ON c.pool_id = p.id
WHERE e.state <> COALESCE((
    SELECT b.state FROM site_event b WHERE b.node_id = e.node_id AND b.id < e.id ORDER BY b.id DESC LIMIT 1
), '');
