-- The columns of OAR 2.5's tables that an import reads, for a small site. @t is the present.
CREATE TABLE resources (
    resource_id INT, network_address TEXT, cpu INT, gpu INT, gpu_model TEXT, mem INT, rack TEXT, cache INT,
    state VARCHAR(16) DEFAULT 'Alive', type VARCHAR(16) DEFAULT 'default', drain VARCHAR(3) DEFAULT 'NO'
);
INSERT INTO resources (resource_id, network_address, cpu, gpu, gpu_model, mem, rack, cache) VALUES
    (101, 'node1', 7, 1, 'V100', 64, 'r1', 1), (102, 'node1', 7, 1, 'V100', 64, 'r1', 2),
    (103, 'node1', 8, 2, 'V100', 64, 'r1', 3), (104, 'node1', 8, 2, 'V100', 64, 'r1', 4),
    (105, 'node2', 9, NULL, NULL, 128, 'r2', 1), (107, 'node2', 9, NULL, NULL, 128, 'r2', 1);
INSERT INTO resources (resource_id, network_address, cpu, state) VALUES (106, 'old', 10, 'Dead');
INSERT INTO resources (resource_id, network_address, type) VALUES (200, '', 'matlab'), (201, '', 'matlab');
CREATE TABLE resource_logs (resource_log_id INT, resource_id INT, attribute TEXT, value TEXT, date_start INT);
INSERT INTO resource_logs VALUES (1, 106, 'state', 'Alive', 1000), (2, 106, 'state', 'Dead', 2000);
CREATE TABLE queues (queue_name TEXT, priority INT, scheduler_policy TEXT, state TEXT);
INSERT INTO queues VALUES ('default', 3, 'gantt_fairsharing', 'notActive'), ('long', 1, 'gantt', 'Active');
CREATE TABLE admission_rules (id INT, enabled TEXT, rule TEXT);
INSERT INTO admission_rules VALUES (1, 'YES', '# Students get two hours\ndie;'), (2, 'NO', '# Retired');

CREATE TABLE jobs (
    job_id INT, job_user TEXT, state TEXT, command TEXT, start_time INT, stop_time INT, exit_code INT,
    array_id INT DEFAULT 0, array_index INT DEFAULT 1, assigned_moldable_job INT DEFAULT 0, submission_time INT DEFAULT 1000,
    project VARCHAR(16) DEFAULT 'default', queue_name VARCHAR(16) DEFAULT 'default', job_type VARCHAR(16) DEFAULT 'PASSIVE',
    reservation VARCHAR(16) DEFAULT 'None', launching_directory VARCHAR(16) DEFAULT '/work', accounted VARCHAR(3) DEFAULT 'YES',
    properties VARCHAR(99) DEFAULT '(desktop_computing = ''NO'') AND drain=''NO'''
) DEFAULT CHARSET=latin1;
INSERT INTO jobs (job_id, job_user, state, command, start_time, stop_time, exit_code) VALUES
    (10, 'ann', 'Terminated', 'train', @t - 90000, @t - 82800, 768),
    (11, 'bob', 'Error', 'solve 1', @t - 5000, @t - 4900, NULL),
    (12, 'bob', 'Error', 'solve 2', 0, 0, NULL),
    (13, 'ann', 'Running', 'long', @t - 600, 0, NULL),
    (14, 'ann', 'Waiting', 'after the running one', 0, 0, NULL),
    (15, 'bob', 'Hold', 'sleep 60 # café', 0, 0, NULL),
    (16, 'bob', 'Waiting', 'sleep 60 # thé', 0, 0, NULL),
    (17, 'ann', 'Waiting', 'odd', 0, 0, NULL),
    (18, 'ann', 'Waiting', 'sleep 60', @t + 7200, 0, NULL);
UPDATE jobs SET assigned_moldable_job = job_id + 100 WHERE job_id IN (10, 11, 13);
UPDATE jobs SET array_id = 11, array_index = job_id - 10, queue_name = 'long' WHERE job_id IN (11, 12);
UPDATE jobs SET properties = 'host IN (SELECT 1)' WHERE job_id = 12;
UPDATE jobs SET properties = '((mem>=128) AND desktop_computing = ''NO'') AND drain=''NO''' WHERE job_id = 15;
UPDATE jobs SET properties = 'cache = 2' WHERE job_id = 17;
UPDATE jobs SET reservation = 'Scheduled' WHERE job_id = 18;

CREATE TABLE moldable_job_descriptions AS
    SELECT job_id + 100 AS moldable_id, job_id AS moldable_job_id, 10800 AS moldable_walltime FROM jobs;
INSERT INTO moldable_job_descriptions VALUES (99, 10, 60);
CREATE TABLE job_resource_groups (res_group_id INT, res_group_moldable_id INT, res_group_property TEXT);
INSERT INTO job_resource_groups SELECT moldable_id, moldable_id, 'type = ''default''' FROM moldable_job_descriptions;
CREATE TABLE job_resource_descriptions (res_job_group_id INT, res_job_resource_type TEXT, res_job_value INT, res_job_order INT);
INSERT INTO job_resource_descriptions SELECT res_group_id, 'resource_id', 1, 1 FROM job_resource_groups;
UPDATE job_resource_groups SET res_group_property = '(rack=''r1'') AND type = ''default''' WHERE res_group_id = 116;
INSERT INTO job_resource_groups VALUES (300, 116, 'type=''matlab''');
INSERT INTO job_resource_descriptions VALUES (116, 'cpu', -1, 0), (300, 'resource_id', 2, 0);
CREATE TABLE assigned_resources (moldable_job_id INT, resource_id INT);
INSERT INTO assigned_resources VALUES (110, 101), (110, 102), (110, 103), (110, 200), (111, 106), (111, 107), (113, 105);

CREATE TABLE job_types (job_type_id INT, job_id INT, type TEXT);
INSERT INTO job_types VALUES (1, 10, 'a_type_of_old'), (2, 16, 'idempotent');
CREATE TABLE job_dependencies (job_id INT, job_id_required INT);
INSERT INTO job_dependencies VALUES (14, 13), (16, 15), (16, 10);
CREATE TABLE job_state_logs (job_state_log_id INT, job_id INT, job_state TEXT, date_start INT);
INSERT INTO job_state_logs VALUES
    (1, 11, 'Waiting', 1000), (2, 11, 'Running', @t - 5000), (3, 11, 'Terminated', @t - 4900), (4, 11, 'Error', @t - 4899);
CREATE TABLE event_logs (event_id INT, job_id INT, type TEXT, date INT, description TEXT);
INSERT INTO event_logs VALUES (1, 11, 'FRAG_JOB_REQUEST', @t - 4901, 'root'), (2, 11, 'WALLTIME', @t - 4901, 'over');
CREATE TABLE accounting (consumption_type TEXT, consumption INT);
INSERT INTO accounting VALUES ('USED', 21600), ('USED', 200);
