-- The --input and --shards of a submission as a JSON object, or NULL if it has none.
ALTER TABLE spec ADD COLUMN inputs MEDIUMTEXT;

-- The memory that goes with a share of a GPU, or NULL if it is in proportion to the share.
ALTER TABLE allocation ADD COLUMN gpu_memory_mb BIGINT;
ALTER TABLE reservation ADD COLUMN gpu_memory_mb BIGINT;

-- Each node's cache of inputs, as its agent last reported it. The controller neither reads nor writes these.
CREATE TABLE node_cache (
    node_id INT NOT NULL PRIMARY KEY,
    limit_bytes BIGINT NOT NULL,
    -- The measured speed of its copies, or NULL before the first.
    bytes_per_second BIGINT,
    -- Since the agent started: what it read from sources, and what jobs found already there.
    copied_bytes BIGINT NOT NULL,
    reused_bytes BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- A path comes twice while a job still uses a copy from before the source changed.
CREATE TABLE cached_input (
    node_id INT NOT NULL,
    place INT NOT NULL,
    path MEDIUMTEXT NOT NULL,
    bytes BIGINT NOT NULL,
    used_at BIGINT NOT NULL,
    -- COPYING, IN_USE or IDLE.
    state VARCHAR(16) NOT NULL,
    PRIMARY KEY (node_id, place)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
