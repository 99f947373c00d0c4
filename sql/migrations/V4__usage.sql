-- What jobs and nodes really used, as the agents measured it. The controller neither reads nor writes these.
-- NULL is what could not be measured. A GPU-second is one whole GPU, or one MIG instance, for a second.

-- One run's totals on one node. They outlive the samples. Join with run on job_id and uuid.
CREATE TABLE run_usage (
    job_id BIGINT NOT NULL,
    run_uuid CHAR(36) NOT NULL,
    node_id INT NOT NULL,
    reported_at BIGINT NOT NULL,
    -- How long it was watched. A run that ends before its first sample has 0, and only its CPU time.
    sampled_seconds DOUBLE NOT NULL,
    cpu_seconds DOUBLE NOT NULL,
    peak_memory_mb BIGINT,
    -- Held while their load was known; spent computing; and with no load at all.
    gpu_measured_seconds DOUBLE NOT NULL,
    gpu_busy_seconds DOUBLE NOT NULL,
    gpu_idle_seconds DOUBLE NOT NULL,
    peak_gpu_memory_mb BIGINT,
    gpu_joules DOUBLE,
    PRIMARY KEY (job_id, run_uuid, node_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- Each sample covers the time since the one before it. Loads and power are means. Old samples are deleted.
CREATE TABLE run_sample (
    job_id BIGINT NOT NULL,
    node_id INT NOT NULL,
    sampled_at BIGINT NOT NULL,
    run_uuid CHAR(36) NOT NULL,
    seconds DOUBLE NOT NULL,
    busy_cores DOUBLE NOT NULL,
    memory_mb BIGINT NOT NULL,
    busy_gpus DOUBLE,
    gpu_memory_mb BIGINT,
    gpu_watts DOUBLE,
    PRIMARY KEY (job_id, node_id, sampled_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX run_sample_time ON run_sample (sampled_at);

CREATE TABLE node_sample (
    node_id INT NOT NULL,
    sampled_at BIGINT NOT NULL,
    busy_cores DOUBLE NOT NULL,
    memory_mb BIGINT NOT NULL,
    PRIMARY KEY (node_id, sampled_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX node_sample_time ON node_sample (sampled_at);

CREATE TABLE gpu_sample (
    pool_id INT NOT NULL,
    sampled_at BIGINT NOT NULL,
    -- The part of the time that a kernel ran, from 0 to 1.
    busy DOUBLE,
    memory_mb BIGINT,
    watts DOUBLE,
    PRIMARY KEY (pool_id, sampled_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX gpu_sample_time ON gpu_sample (sampled_at);
