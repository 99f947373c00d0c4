-- Who is behind each connection of oarsql, since all of them use one database account.
CREATE TABLE query_reader (
    connection_id BIGINT NOT NULL PRIMARY KEY,
    user_name VARCHAR(255) NOT NULL,
    administrator BOOLEAN NOT NULL,
    expires_at BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- Others see only a job's program. Only administrators can query the embedded database.
-- A reservation that ended without running has no start.
CREATE OR REPLACE VIEW jobs AS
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
    CASE
        WHEN NOT (${embedded} OR o.connection_id IS NOT NULL) THEN COALESCE(REGEXP_SUBSTR(
            REGEXP_REPLACE(s.command, '^ *+([A-Za-z_][A-Za-z0-9_]*+=[A-Za-z0-9_./:,@+=-]*+ ++)*+', ''),
            '^[A-Za-z0-9_./~+-]++(?=[ ;]|$)'), '')
        WHEN j.parameters = '' THEN s.command
        ELSE CONCAT(s.command, ' ', j.parameters)
    END AS command,
    s.directory AS launching_directory,
    s.properties,
    '' AS initial_request,
    COALESCE(j.end_message, '') AS message,
    j.submitted_at AS submission_time,
    COALESCE(r.started_at, r.allocated_at, CASE WHEN j.stopped_at = 0 THEN s.reserved_for END, 0) AS start_time,
    CASE WHEN j.run_id IS NULL THEN 0 ELSE j.stopped_at END AS stop_time,
    j.wait_status AS exit_code,
    CASE WHEN j.run_id IS NULL THEN 0 ELSE j.id END AS assigned_moldable_job,
    COALESCE(j.resubmit_of, 0) AS resubmit_job_id,
    j.stdout AS stdout_file,
    j.stderr AS stderr_file,
    CASE WHEN ${embedded} OR o.connection_id IS NOT NULL THEN NULLIF(s.notification, '') END AS notify,
    s.checkpoint_seconds AS checkpoint,
    COALESCE(s.checkpoint_signal, 12) AS checkpoint_signal,
    CASE WHEN j.stopped_at > 0 THEN 'YES' ELSE 'NO' END AS accounted,
    CASE WHEN r.suspended_at IS NOT NULL OR r.suspended_seconds > 0 THEN 'YES' ELSE 'NO' END AS suspended
FROM job j
JOIN spec s ON s.id = j.spec_id
LEFT JOIN run r ON r.id = j.run_id
LEFT JOIN query_reader o
    ON o.connection_id = ${connection_id} AND o.expires_at > UNIX_TIMESTAMP() AND (o.administrator OR o.user_name = s.user_name);

ALTER TABLE spec_private ADD COLUMN variables_erased BOOLEAN NOT NULL DEFAULT FALSE;

-- The variables of the arrays that had ended by the first time are erased. Older jobs count as ending at the second.
ALTER TABLE accounting_mark ADD COLUMN (erased_through BIGINT NOT NULL DEFAULT 0, erasing_from BIGINT NOT NULL DEFAULT 0);
UPDATE accounting_mark SET erasing_from = UNIX_TIMESTAMP() WHERE EXISTS (SELECT 1 FROM job);
