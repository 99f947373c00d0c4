"""Squares some numbers through the launcher that is named on the command line, set up for Slurm."""
import os
import sys


def square(x):
    assert "SLURM_JOB_ID" in os.environ
    return x * x


def with_submitit():
    import submitit

    executor = submitit.AutoExecutor(folder="logs/%j")
    executor.update_parameters(timeout_min=10, slurm_array_parallelism=2)
    return [job.result() for job in executor.map_array(square, range(4))]


def with_dask():
    from dask_jobqueue import SLURMCluster
    from distributed import Client

    cluster = SLURMCluster(
        cores=1, memory="500MB", nanny=False, log_directory="logs",
        scheduler_options={"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"},
        worker_extra_args=["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"])
    with cluster, Client(cluster) as client:
        cluster.scale(jobs=2)
        client.wait_for_workers(2)
        return client.gather(client.map(square, range(4)))


def with_parsl():
    import parsl
    from parsl.launchers import SrunLauncher
    from parsl.providers import SlurmProvider

    @parsl.python_app
    def app(x):
        import os
        return x * x if "SLURM_PROCID" in os.environ else None

    provider = SlurmProvider(nodes_per_block=2, launcher=SrunLauncher())
    pool = parsl.HighThroughputExecutor(address="127.0.0.1", max_workers_per_node=1, provider=provider)
    with parsl.load(parsl.Config(executors=[pool], usage_tracking=0)):
        return [future.result() for future in [app(x) for x in range(4)]]


if __name__ == "__main__":
    print(globals()["with_" + sys.argv[1]]())
