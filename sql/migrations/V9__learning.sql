-- A site's own models, and the policies that it tries in shadow. The controller does not write these.

-- A queue's policy may be the name of one of these.
CREATE TABLE model (
    name VARCHAR(64) NOT NULL PRIMARY KEY,
    -- The model file, in Base64.
    contents MEDIUMTEXT NOT NULL,
    added_at BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE TABLE shadow (
    queue_name VARCHAR(255) NOT NULL,
    candidate VARCHAR(64) NOT NULL,
    -- How much of the history each comparison replays.
    days INT NOT NULL,
    PRIMARY KEY (queue_name, candidate)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- The queue's jobs of those days, replayed under its own policy and under the candidate. Times are seconds.
CREATE TABLE shadow_result (
    queue_name VARCHAR(255) NOT NULL,
    candidate VARCHAR(64) NOT NULL,
    compared_at BIGINT NOT NULL,
    days INT NOT NULL,
    policy VARCHAR(255) NOT NULL,
    jobs INT NOT NULL,
    mean_wait DOUBLE NOT NULL,
    max_wait BIGINT NOT NULL,
    slowdown DOUBLE NOT NULL,
    -- Of the jobs of all other queues.
    others_mean_wait DOUBLE NOT NULL,
    candidate_mean_wait DOUBLE NOT NULL,
    candidate_max_wait BIGINT NOT NULL,
    candidate_slowdown DOUBLE NOT NULL,
    candidate_others_mean_wait DOUBLE NOT NULL,
    PRIMARY KEY (queue_name, candidate, compared_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
