-- What was submitted. The jobs of an array share a spec, and it never changes: an amended job gets a new one.
CREATE TABLE spec (
    id BIGINT NOT NULL PRIMARY KEY,
    user_name VARCHAR(255) NOT NULL,
    name VARCHAR(1024) NOT NULL,
    project VARCHAR(255) NOT NULL,
    queue_name VARCHAR(255) NOT NULL,
    first_job_id BIGINT NOT NULL,
    -- 0 for a job that is no array, as the cap is for one that has none.
    array_size INT NOT NULL,
    array_cap INT NOT NULL,
    -- The -p condition, or empty.
    properties MEDIUMTEXT NOT NULL,
    reserved_for BIGINT,
    interactive BOOLEAN NOT NULL,
    command MEDIUMTEXT NOT NULL,
    directory MEDIUMTEXT NOT NULL,
    -- As typed, or empty for the default.
    stdout MEDIUMTEXT NOT NULL,
    stderr MEDIUMTEXT NOT NULL,
    checkpoint_seconds BIGINT NOT NULL,
    checkpoint_signal INT,
    notification MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- The part of a spec that only its owner may see.
CREATE TABLE spec_private (
    spec_id BIGINT NOT NULL PRIMARY KEY,
    command_line MEDIUMTEXT NOT NULL,
    -- A JSON object.
    variables LONGTEXT NOT NULL,
    submission_key VARCHAR(255)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX spec_private_key ON spec_private (submission_key);

CREATE TABLE spec_request (
    spec_id BIGINT NOT NULL,
    alternative INT NOT NULL,
    request MEDIUMTEXT NOT NULL,
    -- With the -p condition and the licence tokens folded in.
    planned_request MEDIUMTEXT NOT NULL,
    walltime BIGINT NOT NULL,
    PRIMARY KEY (spec_id, alternative)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE TABLE spec_type (
    spec_id BIGINT NOT NULL,
    place INT NOT NULL,
    type MEDIUMTEXT NOT NULL,
    PRIMARY KEY (spec_id, place)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE TABLE spec_dependency (
    spec_id BIGINT NOT NULL,
    place INT NOT NULL,
    parent_id BIGINT NOT NULL,
    whole_array BOOLEAN NOT NULL,
    needs_success BOOLEAN NOT NULL,
    PRIMARY KEY (spec_id, place)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE TABLE job (
    id BIGINT NOT NULL PRIMARY KEY,
    spec_id BIGINT NOT NULL,
    -- A plain job is the first of an array that has its id.
    array_id BIGINT NOT NULL,
    array_index INT NOT NULL,
    parameters MEDIUMTEXT NOT NULL,
    submitted_at BIGINT NOT NULL,
    resubmit_of BIGINT,
    -- The output files, with their names expanded.
    stdout MEDIUMTEXT NOT NULL,
    stderr MEDIUMTEXT NOT NULL,
    state VARCHAR(32) NOT NULL,
    promotion BIGINT NOT NULL,
    claimant BOOLEAN NOT NULL,
    failed_launches INT NOT NULL,
    run_id BIGINT,
    -- The ending is known from Finishing on.
    end_cause VARCHAR(32),
    wait_status INT,
    end_message MEDIUMTEXT,
    ending_at BIGINT,
    -- 0 until the job is Terminated or in Error.
    stopped_at BIGINT NOT NULL,
    replaced_by BIGINT,
    revision BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX job_revision ON job (revision);
CREATE INDEX job_stopped ON job (stopped_at);
CREATE INDEX job_array ON job (array_id);

-- The pools that are kept for an advance reservation. They change if its hardware fails.
CREATE TABLE reservation (
    job_id BIGINT NOT NULL,
    place INT NOT NULL,
    alternative INT NOT NULL,
    parent_job_id BIGINT,
    pool_id INT NOT NULL,
    amount BIGINT NOT NULL,
    PRIMARY KEY (job_id, place)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- One start of a job. A job that went back to the queue has several.
CREATE TABLE run (
    id BIGINT NOT NULL PRIMARY KEY,
    uuid CHAR(36) NOT NULL,
    job_id BIGINT NOT NULL,
    alternative INT NOT NULL,
    -- The container or placeholder that it lies within.
    parent_job_id BIGINT,
    -- Where a deploy or cosystem job's command runs, if that is not its own first node.
    front_node_id INT,
    cores BIGINT NOT NULL,
    gpu_thousandths BIGINT NOT NULL,
    memory_mb BIGINT NOT NULL,
    allocated_at BIGINT NOT NULL,
    started_at BIGINT,
    walltime BIGINT NOT NULL,
    suspended_seconds BIGINT NOT NULL,
    suspended_at BIGINT,
    -- A letter for each node: Unsent, Sent, Prepared, Running or Ended.
    progress MEDIUMTEXT NOT NULL,
    stop_at BIGINT,
    checkpointed BOOLEAN NOT NULL,
    peak_memory_mb BIGINT,
    -- The amounts were held from allocated_at until then.
    released_at BIGINT,
    end_cause VARCHAR(32)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX run_job ON run (job_id);

-- Cores that are not adjacent take a row for each stretch.
CREATE TABLE allocation (
    run_id BIGINT NOT NULL,
    place INT NOT NULL,
    node_id INT,
    pool_id INT NOT NULL,
    amount BIGINT NOT NULL,
    first_core INT NOT NULL,
    PRIMARY KEY (run_id, place)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- A row is a change of state, an event with one of OAR's types, or both.
CREATE TABLE job_event (
    id BIGINT NOT NULL PRIMARY KEY,
    job_id BIGINT NOT NULL,
    logged_at BIGINT NOT NULL,
    state VARCHAR(32),
    type VARCHAR(64),
    description MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX job_event_job ON job_event (job_id);

-- What ended jobs have used, decayed to as_of. Only fair share reads it.
CREATE TABLE fairshare_usage (
    user_name VARCHAR(255) NOT NULL,
    project VARCHAR(255) NOT NULL,
    core_seconds DOUBLE NOT NULL,
    gpu_seconds DOUBLE NOT NULL,
    memory_mb_seconds DOUBLE NOT NULL,
    as_of BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (user_name, project)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- Written by the forecaster, a moment after the controller.
CREATE TABLE prediction (
    job_id BIGINT NOT NULL PRIMARY KEY,
    start_time BIGINT,
    alternative INT NOT NULL,
    reason VARCHAR(32) NOT NULL,
    description MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
