-- The private part of a spec is read only when it is needed. An amended spec shares that of the spec as submitted.
ALTER TABLE spec ADD COLUMN (amends BIGINT, payload_bytes BIGINT NOT NULL DEFAULT 0);

-- True for a job that was unfinished in a restored backup, and so may have run since.
-- The second is set if a node knows that it has.
ALTER TABLE job ADD COLUMN (restored BOOLEAN NOT NULL DEFAULT FALSE, ran_after_backup BOOLEAN NOT NULL DEFAULT FALSE);

-- An array whose jobs are being stored or ended, an instalment at a time. A server finishes that before it serves.
CREATE TABLE array_task (
    spec_id BIGINT NOT NULL PRIMARY KEY,
    user_name VARCHAR(255) NOT NULL,
    submitted_at BIGINT NOT NULL,
    held BOOLEAN NOT NULL,
    restored BOOLEAN NOT NULL,
    jobs_to_store INT NOT NULL,
    bytes_to_store BIGINT NOT NULL,
    -- How its jobs that have not started are to end, if they are.
    end_cause VARCHAR(32),
    wait_status INT,
    end_message MEDIUMTEXT,
    ending_at BIGINT
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- The parameters of an instalment that is not stored yet, as a JSON list. Its turn comes when its task has so many jobs left.
CREATE TABLE array_parameters (
    spec_id BIGINT NOT NULL,
    jobs_to_store INT NOT NULL,
    parameters LONGTEXT NOT NULL,
    PRIMARY KEY (spec_id, jobs_to_store)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
