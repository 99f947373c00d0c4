-- What to bill each project for each month. GPUs within a container were already counted for the container.
SELECT month, project, ROUND(SUM(gpu_hours - nested_gpu_hours), 1) AS gpu_hours, ROUND(SUM(core_hours), 1) AS core_hours
FROM gpu_hours_by_month
WHERE queue_name <> 'besteffort'
GROUP BY month, project
ORDER BY month, project;
