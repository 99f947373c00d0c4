"""Trains with Lightning until it is requeued, and then for a few more steps from its checkpoint."""
import os
import time
from pathlib import Path

import lightning
import torch

RESTARTED = "SLURM_RESTART_COUNT" in os.environ


class Line(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(1, 1)

    def on_train_start(self):
        self.first_step = self.global_step
        print(f"rank {self.global_rank} of {self.trainer.world_size} resumes: {self.first_step > 0}", flush=True)

    def training_step(self, batch):
        if self.global_step > 2:
            Path("training").touch()
        self.trainer.should_stop = RESTARTED and self.global_step > self.first_step + 2
        time.sleep(0.1)
        return self.layer(batch).square().mean()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


trainer = lightning.Trainer(accelerator="cpu", devices=1, num_nodes=2, strategy="ddp", max_epochs=-1, logger=False,
                            enable_progress_bar=False, enable_checkpointing=False)
trainer.fit(Line(), torch.utils.data.DataLoader(torch.ones(8, 1)))
