-- For benchmarks/history: a finished job for each row of batch, from 100 users in 20 projects. Each waits a minute,
-- and then holds a GPU and four cores for up to two hours.
INSERT INTO spec (id, user_name, name, project, queue_name, first_job_id, array_size, array_cap, properties, interactive,
    command, directory, stdout, stderr, checkpoint_seconds, notification)
SELECT n, CONCAT('user', MOD(n, 100)), 'train', CONCAT('project', MOD(n + MOD(n, 3), 20)), 'default', n, 0, 0, '', FALSE,
    CONCAT('python train.py --seed ', n), '/home/user/runs', '', '', 0, '' FROM batch;
INSERT INTO spec_private (spec_id, command_line, variables, submission_key)
SELECT n, 'oarsub -l gpu=1 ./train.sh', '{}', CONCAT('key', n) FROM batch;
INSERT INTO spec_request (spec_id, alternative, request, planned_request, walltime)
SELECT n, 0, '/gpu=1,walltime=2:0:0', '/gpu=1,walltime=2:0:0', 7200 FROM batch;
INSERT INTO job (id, spec_id, array_id, array_index, parameters, submitted_at, stdout, stderr, state, promotion, claimant,
    failed_launches, run_id, end_cause, wait_status, end_message, ending_at, stopped_at, revision)
SELECT n, n, n, 1, '', at, CONCAT('OAR.', n, '.stdout'), CONCAT('OAR.', n, '.stderr'), 'Terminated', 0, FALSE,
    0, n, 'EXITED', 0, '', at + 60 + MOD(n, 7200), at + 60 + MOD(n, 7200), 1 FROM batch;
INSERT INTO run (id, uuid, job_id, alternative, cores, gpu_thousandths, memory_mb, allocated_at, started_at, walltime,
    suspended_seconds, progress, checkpointed, released_at, end_cause)
SELECT n, CONCAT('00000000-0000-0000-0000-', LPAD(n, 12, '0')), n, 0, 4, 1000, 0, at + 60, at + 60, 7200,
    0, 'E', FALSE, at + 60 + MOD(n, 7200), 'EXITED' FROM batch;
INSERT INTO allocation (run_id, place, node_id, pool_id, amount, first_core)
SELECT n, d, 1, (SELECT MIN(id) FROM pool WHERE kind = CASE d WHEN 0 THEN 'CORES' ELSE 'GPU' END), 4 + 996 * d, 0
FROM batch, digit WHERE d < 2 ORDER BY n, d;
INSERT INTO job_event (id, job_id, logged_at, state, description)
SELECT 998 + 3 * n + d, n, at + CASE d WHEN 0 THEN 0 WHEN 1 THEN 60 ELSE 60 + MOD(n, 7200) END,
    CASE d WHEN 0 THEN 'Waiting' WHEN 1 THEN 'Running' ELSE 'Terminated' END, ''
FROM batch, digit WHERE d < 3 ORDER BY n, d;
