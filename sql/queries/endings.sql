-- How jobs end: EXITED by themselves, or at their WALLTIME, DELETED, PREEMPTED, OUT_OF_MEMORY and so on.
SELECT end_cause, COUNT(*) AS runs
FROM job_runs
WHERE end_cause IS NOT NULL
GROUP BY end_cause
ORDER BY runs DESC, end_cause;
