-- Core-seconds that finished jobs held on each host. It runs unchanged on an OAR 2 database.
SELECT r.network_address, COUNT(DISTINCT j.job_id) AS jobs, SUM(j.stop_time - j.start_time) AS core_seconds
FROM jobs j
JOIN assigned_resources a ON a.moldable_job_id = j.assigned_moldable_job
JOIN resources r ON r.resource_id = a.resource_id
WHERE j.state IN ('Terminated', 'Error') AND j.stop_time > j.start_time
GROUP BY r.network_address
ORDER BY r.network_address;
