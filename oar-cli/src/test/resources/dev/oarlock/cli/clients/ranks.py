"""Sums the ranks over gloo. The rank named on the command line then fails, while the others wait for it."""
import sys

import torch
import torch.distributed as dist

dist.init_process_group("gloo")
total = torch.tensor([dist.get_rank() + 1])
dist.all_reduce(total)
print(f"rank {dist.get_rank()} of {dist.get_world_size()} has {total.item()}", flush=True)
if str(dist.get_rank()) in sys.argv[1:]:
    sys.exit(3)
dist.barrier()
dist.destroy_process_group()
