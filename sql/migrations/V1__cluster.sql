-- Times are seconds since the epoch, and lengths of time are seconds. Tables have singular names; the plural
-- names are OAR's, and are views. One writer keeps the references right, so there are no foreign keys, each of
-- which would cost an index. A row's revision is that of the last write to it: a cycle reads what is newer.

-- One row. Every write checks the epoch, so a server that has been replaced can commit nothing.
CREATE TABLE leader (
    id INT NOT NULL PRIMARY KEY,
    epoch BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    last_job BIGINT NOT NULL,
    last_spec BIGINT NOT NULL,
    last_run BIGINT NOT NULL,
    last_event BIGINT NOT NULL,
    last_node BIGINT NOT NULL,
    last_pool BIGINT NOT NULL,
    last_cpu BIGINT NOT NULL,
    last_resource BIGINT NOT NULL,
    last_rule BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
INSERT INTO leader VALUES (1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

-- One row. Its holder counts beats, and a standby takes over when they stop.
CREATE TABLE lease (
    id INT NOT NULL PRIMARY KEY,
    holder VARCHAR(36) NOT NULL,
    beats BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
INSERT INTO lease VALUES (1, '', 0);

-- One row: the TLS key whose certificate agents have pinned.
CREATE TABLE server_key (
    id INT NOT NULL PRIMARY KEY,
    pkcs12_base64 MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE TABLE node (
    id INT NOT NULL PRIMARY KEY,
    name VARCHAR(255) NOT NULL UNIQUE,
    -- Alive, Absent, Suspected or Dead, as the columns from declared_as on add up to.
    state VARCHAR(16) NOT NULL,
    -- JSON, as the agent reported it.
    hardware MEDIUMTEXT NOT NULL,
    is_virtual BOOLEAN NOT NULL,
    unenforced VARCHAR(255) NOT NULL,
    -- ALIVE, ABSENT, DEAD or REMOVED.
    declared_as VARCHAR(16) NOT NULL,
    -- NULL while its agent is connected.
    silent_since BIGINT,
    asleep BOOLEAN NOT NULL,
    -- Each is a reason, or empty.
    drained_by_administrator MEDIUMTEXT NOT NULL,
    drained_by_health MEDIUMTEXT NOT NULL,
    launch_failures INT NOT NULL,
    launch_error MEDIUMTEXT NOT NULL,
    paused_until BIGINT,
    stray_runs MEDIUMTEXT NOT NULL,
    revision BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX node_revision ON node (revision);

-- Every property of a node as filters see it, built-in ones included.
CREATE TABLE node_property (
    node_id INT NOT NULL,
    name VARCHAR(255) NOT NULL,
    content MEDIUMTEXT NOT NULL,
    set_by_administrator BOOLEAN NOT NULL,
    PRIMARY KEY (node_id, name)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE TABLE pool (
    id INT NOT NULL PRIMARY KEY,
    -- CORES (of one socket), MEMORY (in MB), GPU (in thousandths of one device) or TOKENS.
    kind VARCHAR(16) NOT NULL,
    -- NULL for tokens.
    node_id INT,
    -- The socket, or the GPU's index.
    place INT NOT NULL,
    capacity BIGINT NOT NULL,
    -- A GPU's UUID, or the tokens' name.
    name VARCHAR(255) NOT NULL,
    cpu_id BIGINT,
    first_resource_id BIGINT,
    first_core INT NOT NULL,
    drained_by_administrator MEDIUMTEXT NOT NULL,
    drained_by_health MEDIUMTEXT NOT NULL,
    retired BOOLEAN NOT NULL,
    revision BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX pool_revision ON pool (revision);

-- OAR's resources, one for each core. The planner only counts, and never reads them.
CREATE TABLE core (
    resource_id BIGINT NOT NULL PRIMARY KEY,
    pool_id INT NOT NULL,
    -- On its socket, from 0.
    place INT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX core_pool ON core (pool_id, place);

CREATE TABLE queue (
    name VARCHAR(255) NOT NULL PRIMARY KEY,
    priority INT NOT NULL,
    policy VARCHAR(255) NOT NULL,
    -- Empty for the one that the policy prefers.
    placement VARCHAR(255) NOT NULL,
    enabled BOOLEAN NOT NULL,
    max_walltime BIGINT
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
INSERT INTO queue VALUES
    ('admin', 10, 'fairshare', '', TRUE, NULL),
    ('default', 2, 'fairshare', '', TRUE, NULL),
    ('besteffort', 0, 'fairshare', '', TRUE, NULL);

-- The user, project and queue are each a name, '/' for each one separately, or '*' for all together.
CREATE TABLE quota (
    id BIGINT NOT NULL PRIMARY KEY,
    user_name VARCHAR(255) NOT NULL,
    project VARCHAR(255) NOT NULL,
    queue_name VARCHAR(255) NOT NULL,
    max_jobs BIGINT,
    max_cores BIGINT,
    max_gpus BIGINT,
    max_gpu_hours BIGINT
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE TABLE maintenance (
    id BIGINT NOT NULL PRIMARY KEY,
    start_time BIGINT NOT NULL,
    end_time BIGINT NOT NULL,
    reason MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- A window with no rows here covers every node.
CREATE TABLE maintenance_node (
    maintenance_id BIGINT NOT NULL,
    node_id INT NOT NULL,
    PRIMARY KEY (maintenance_id, node_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE TABLE site_property (
    name VARCHAR(255) NOT NULL PRIMARY KEY,
    -- NUMBER or TEXT.
    kind VARCHAR(16) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

CREATE TABLE site_alias (
    name VARCHAR(600) NOT NULL PRIMARY KEY,
    meaning MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- What happened to nodes and queues.
CREATE TABLE site_event (
    id BIGINT NOT NULL PRIMARY KEY,
    node_id INT,
    logged_at BIGINT NOT NULL,
    type VARCHAR(64) NOT NULL,
    -- The node's state afterwards.
    state VARCHAR(16),
    description MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX site_event_node ON site_event (node_id);

CREATE TABLE audit_entry (
    id BIGINT NOT NULL PRIMARY KEY,
    logged_at BIGINT NOT NULL,
    administrator VARCHAR(255) NOT NULL,
    action VARCHAR(64) NOT NULL,
    subject MEDIUMTEXT NOT NULL,
    detail MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
