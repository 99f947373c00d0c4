"""Starts two Dask workers as jobs, and has them add up squares."""
import os

from dask.distributed import Client
from dask_jobqueue import OARCluster

if __name__ == "__main__":
    scheduler = {"host": "127.0.0.1", "dashboard_address": None}
    with OARCluster(
        cores=1,
        memory="1GiB",
        memory_per_core_property_name="memcore",
        scheduler_options=scheduler,
        worker_extra_args=["--host", "127.0.0.1", "--no-dashboard"],
    ) as cluster, Client(cluster) as client:
        cluster.scale(jobs=2)
        client.wait_for_workers(2, timeout=100)
        jobs = set(client.run(lambda: os.environ["OAR_JOB_ID"]).values())
        total = client.submit(sum, client.map(lambda n: n * n, range(100))).result()
        print(f"{total} from {len(jobs)} jobs")
