-- A quota for one model of GPU. In user_name, @NAME is now a Unix group, and /@NAME each of its members.
ALTER TABLE quota ADD COLUMN gpu_model VARCHAR(255);

-- The listed projects, and the queues that are not for everyone. Names have commas between them.
CREATE TABLE site_members (
    -- project or queue.
    kind VARCHAR(16) NOT NULL,
    name VARCHAR(255) NOT NULL,
    user_names MEDIUMTEXT NOT NULL,
    group_names MEDIUMTEXT NOT NULL,
    PRIMARY KEY (kind, name)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE TABLE default_project (
    user_name VARCHAR(255) NOT NULL PRIMARY KEY,
    project VARCHAR(255) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- As the directory service last answered, so that planning never asks it.
CREATE TABLE user_groups (
    user_name VARCHAR(255) NOT NULL PRIMARY KEY,
    group_names MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- The user and the project are as in quota.
CREATE TABLE budget (
    id BIGINT NOT NULL PRIMARY KEY,
    user_name VARCHAR(255) NOT NULL,
    project VARCHAR(255) NOT NULL,
    gpu_hours DOUBLE NOT NULL,
    -- WEEK, MONTH, QUARTER or YEAR; or else the two days are set.
    renewal VARCHAR(16),
    first_day VARCHAR(16),
    last_day VARCHAR(16),
    demotes BOOLEAN NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- What ended jobs have taken from a budget in its latest period, in weighted thousandths of a GPU-second.
CREATE TABLE budget_spent (
    budget_id BIGINT NOT NULL,
    user_name VARCHAR(255) NOT NULL,
    project VARCHAR(255) NOT NULL,
    period_start BIGINT NOT NULL,
    amount BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (budget_id, user_name, project)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE TABLE gpu_weight (
    gpu_model VARCHAR(255) NOT NULL PRIMARY KEY,
    weight DOUBLE NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- Takes the place of a row of fairshare_weight, up to and including a day.
CREATE TABLE fairshare_boost (
    kind VARCHAR(16) NOT NULL,
    name VARCHAR(255) NOT NULL,
    weight INT NOT NULL,
    last_day VARCHAR(16) NOT NULL,
    PRIMARY KEY (kind, name)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- ORDINARY, OWN_NODES, or DEMOTED for a job that ran as best effort because its budget was used up.
ALTER TABLE run ADD COLUMN terms VARCHAR(16) NOT NULL DEFAULT 'ORDINARY';

-- The GPU time of usage_total's days, by model. Its mark starts at 0, so the jobs that are stored already are added too.
CREATE TABLE gpu_model_total (
    window_start BIGINT NOT NULL,
    user_name VARCHAR(255) NOT NULL,
    project VARCHAR(255) NOT NULL,
    -- No queue has a longer name, and a key may have only 3,072 bytes.
    queue_name VARCHAR(100) NOT NULL,
    gpu_model VARCHAR(100) NOT NULL,
    window_name VARCHAR(16) NOT NULL,
    gpu_milliseconds BIGINT NOT NULL,
    -- The part that counts in a budget, before its weight.
    budgeted_gpu_milliseconds BIGINT NOT NULL,
    PRIMARY KEY (window_start, user_name, project, queue_name, gpu_model)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE VIEW gpu_hours_by_model AS
SELECT
    LEFT(window_name, 7) AS `month`,
    user_name,
    project,
    queue_name,
    gpu_model,
    CAST(SUM(gpu_milliseconds) AS DOUBLE) / 3600000 AS gpu_hours
FROM gpu_model_total
GROUP BY LEFT(window_name, 7), user_name, project, queue_name, gpu_model;

ALTER TABLE accounting_mark ADD COLUMN models_through BIGINT NOT NULL DEFAULT 0;

-- Totals that differ only in how their project is spelt become one.
CREATE TABLE project_spelling (
    name_key VARCHAR(255) NOT NULL PRIMARY KEY,
    name VARCHAR(255) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
INSERT INTO project_spelling
SELECT LOWER(TRIM(project)), MIN(TRIM(project)) FROM usage_total GROUP BY LOWER(TRIM(project));

CREATE TABLE merged_total AS
SELECT
    whole_month, window_start, user_name, p.name AS project, queue_name, MAX(window_stop) AS window_stop,
    MAX(window_name) AS window_name, SUM(t.jobs) AS jobs, SUM(wait_seconds) AS wait_seconds,
    MAX(longest_wait_seconds) AS longest_wait_seconds, SUM(core_seconds) AS core_seconds,
    SUM(gpu_milliseconds) AS gpu_milliseconds, SUM(nested_gpu_milliseconds) AS nested_gpu_milliseconds,
    SUM(memory_mb_seconds) AS memory_mb_seconds, SUM(asked_core_seconds) AS asked_core_seconds,
    SUM(asked_gpu_milliseconds) AS asked_gpu_milliseconds, SUM(cpu_seconds) AS cpu_seconds,
    SUM(gpu_measured_seconds) AS gpu_measured_seconds, SUM(gpu_busy_seconds) AS gpu_busy_seconds,
    SUM(gpu_idle_seconds) AS gpu_idle_seconds, SUM(gpu_joules) AS gpu_joules
FROM usage_total t
JOIN project_spelling p ON p.name_key = LOWER(TRIM(t.project))
GROUP BY whole_month, window_start, user_name, p.name, queue_name;

DELETE FROM usage_total;
INSERT INTO usage_total SELECT * FROM merged_total;
DROP TABLE merged_total;
DROP TABLE project_spelling;
