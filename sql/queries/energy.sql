-- What each project's GPUs drew while its jobs held them.
SELECT month, project, ROUND(SUM(gpu_kwh), 2) AS gpu_kwh
FROM energy_by_month
GROUP BY month, project
ORDER BY month, project;
