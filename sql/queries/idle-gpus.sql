-- Who holds GPUs without using them.
SELECT
    user_name,
    ROUND(SUM(idle_gpu_hours), 1) AS idle_gpu_hours,
    ROUND(100 * SUM(busy_gpu_hours) / SUM(measured_gpu_hours)) AS percent_busy
FROM idle_gpu_hours_by_month
GROUP BY user_name
ORDER BY SUM(idle_gpu_hours) DESC, user_name;
