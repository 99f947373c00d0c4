-- OAR's tables, so that a site's queries keep working. As in OAR, a time or an id that is not set is 0.

-- A moldable id stands for one alternative of one job: 64 times the job's id, plus the alternative.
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
    j.stopped_at AS stop_time,
    j.wait_status AS exit_code,
    COALESCE(j.id * 64 + r.alternative, 0) AS assigned_moldable_job,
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
