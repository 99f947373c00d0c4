-- What owners are still to be told, by --notify. The controller adds a row with the event that calls for it, and the
-- notifier deletes it once it is delivered or given up.
CREATE TABLE notice (
    -- That of its event.
    id BIGINT NOT NULL PRIMARY KEY,
    job_id BIGINT NOT NULL,
    raised_at BIGINT NOT NULL,
    tag VARCHAR(16) NOT NULL,
    description MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
