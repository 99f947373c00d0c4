-- How far the parent must get: START, END, SUCCESS or FAILURE.
ALTER TABLE spec_dependency ADD COLUMN milestone VARCHAR(8) NOT NULL DEFAULT 'END';
UPDATE spec_dependency SET milestone = 'SUCCESS' WHERE needs_success;
ALTER TABLE spec_dependency DROP COLUMN needs_success;

-- Whom the checkpoint signal goes to, if not to the command.
-- For a job that came through Slurm's commands, JSON with what only they ask for.
ALTER TABLE spec ADD COLUMN (checkpoint_target VARCHAR(8), slurm MEDIUMTEXT);

-- One use of srun. Steps count from 0 in each leg of a job, and so do the legs.
CREATE TABLE job_step (
    job_id BIGINT NOT NULL,
    leg INT NOT NULL,
    step INT NOT NULL,
    name MEDIUMTEXT NOT NULL,
    tasks INT NOT NULL,
    -- With commas between them. A GPU, if the step chose some, is HOST:INDEX.
    hosts MEDIUMTEXT NOT NULL,
    gpus MEDIUMTEXT NOT NULL,
    started_at BIGINT NOT NULL,
    -- Both stay NULL if srun was killed, or could not reach the server at its end.
    stopped_at BIGINT,
    exit_status INT,
    PRIMARY KEY (job_id, leg, step)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
