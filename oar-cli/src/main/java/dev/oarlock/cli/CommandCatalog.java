package dev.oarlock.cli;

import dev.oarlock.cli.accounting.ListBudgets;
import dev.oarlock.cli.accounting.MonthlyReport;
import dev.oarlock.cli.accounting.Oaraccounting;
import dev.oarlock.cli.admin.ListAudit;
import dev.oarlock.cli.admin.ListQueues;
import dev.oarlock.cli.admin.ManageSite;
import dev.oarlock.cli.admin.ManageStrays;
import dev.oarlock.cli.admin.MoveToFront;
import dev.oarlock.cli.admin.Oaradmissionrules;
import dev.oarlock.cli.admin.Oarnodesetting;
import dev.oarlock.cli.admin.Oarnotify;
import dev.oarlock.cli.admin.Oarproperty;
import dev.oarlock.cli.admin.Oarqueue;
import dev.oarlock.cli.admin.Oarremoveresource;
import dev.oarlock.cli.admin.PlanMaintenance;
import dev.oarlock.cli.admin.SetQuota;
import dev.oarlock.cli.admin.WeighShares;
import dev.oarlock.cli.agents.IssueToken;
import dev.oarlock.cli.agents.ListAgents;
import dev.oarlock.cli.agents.Revoke;
import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.backup.BackUp;
import dev.oarlock.cli.backup.MoveDatabase;
import dev.oarlock.cli.backup.RestoreBackup;
import dev.oarlock.cli.doctor.Doctor;
import dev.oarlock.cli.doctor.Selftest;
import dev.oarlock.cli.history.Oarhistory;
import dev.oarlock.cli.importing.ImportOar;
import dev.oarlock.cli.jobs.ListRecurrences;
import dev.oarlock.cli.jobs.Oaralter;
import dev.oarlock.cli.jobs.Oardel;
import dev.oarlock.cli.jobs.Oarhold;
import dev.oarlock.cli.jobs.Oarresume;
import dev.oarlock.cli.jobs.Oarwalltime;
import dev.oarlock.cli.jobs.Requeue;
import dev.oarlock.cli.learning.ManageModels;
import dev.oarlock.cli.learning.TryInShadow;
import dev.oarlock.cli.nodes.Oarnodes;
import dev.oarlock.cli.personal.AwaitNodes;
import dev.oarlock.cli.personal.Demo;
import dev.oarlock.cli.personal.Down;
import dev.oarlock.cli.personal.EndJobs;
import dev.oarlock.cli.personal.Up;
import dev.oarlock.cli.shell.Complete;
import dev.oarlock.cli.shell.CompletionScript;
import dev.oarlock.cli.shell.OarShell;
import dev.oarlock.cli.slurm.query.Sacct;
import dev.oarlock.cli.slurm.query.Sacctmgr;
import dev.oarlock.cli.slurm.query.Scancel;
import dev.oarlock.cli.slurm.query.Scontrol;
import dev.oarlock.cli.slurm.query.Sinfo;
import dev.oarlock.cli.slurm.query.Squeue;
import dev.oarlock.cli.slurm.query.Sshare;
import dev.oarlock.cli.slurm.submit.Salloc;
import dev.oarlock.cli.slurm.submit.Sbatch;
import dev.oarlock.cli.slurm.submit.Srun;
import dev.oarlock.cli.split.Oarsplit;
import dev.oarlock.cli.sql.Oarsql;
import dev.oarlock.cli.status.Oarstat;
import dev.oarlock.cli.submit.Oarsub;
import dev.oarlock.cli.top.Top;
import dev.oarlock.cli.web.ManageTokens;
import dev.oarlock.cli.web.Web;
import dev.oarlock.server.Server;
import dev.oarlock.wire.relay.Oarprint;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.shell.Oarconnect;
import dev.oarlock.wire.shell.Oarrun;
import dev.oarlock.wire.shell.Oarsh;
import java.util.List;
import java.util.function.Supplier;

/**
 * Every command. To add one, write a picocli class that extends {@link ServerCommand}, list it here and, unless it
 * is a subcommand of oar, link its name to bin/oar. The links of Slurm's commands are in bin/slurm.
 */
final class CommandCatalog {
    private CommandCatalog() {}

    static List<Supplier<RelayCommand>> commands(Supplier<Server> server) {
        return List.of(
                () -> new Oar(subcommands(server)),
                () -> new Oarsub().in(server),
                () -> new Oarstat().in(server),
                () -> new Oardel().in(server),
                () -> new Oarhold().in(server),
                () -> new Oarresume().in(server),
                () -> new Oaralter().in(server),
                () -> new Oarwalltime().in(server),
                () -> new Oarnodes().in(server),
                () -> new Oarnodesetting().in(server),
                () -> new Oarremoveresource().in(server),
                () -> new Oarproperty().in(server),
                () -> new Oarqueue().in(server),
                () -> new Oarnotify().in(server),
                () -> new Oaradmissionrules().in(server),
                () -> new Oarsql().in(server),
                () -> new Oarhistory().in(server),
                () -> new Oaraccounting().in(server),
                () -> new Oarsh((user, job) -> server.get().locate(user, job)),
                () -> new Oarconnect((user, job) -> server.get().locate(user, job)),
                () -> new Oarrun((user, job) -> server.get().locate(user, job)),
                () -> new Sbatch().in(server),
                () -> new Srun().in(server),
                () -> new Salloc().in(server),
                () -> new Squeue().in(server),
                () -> new Sacct().in(server),
                () -> new Scancel().in(server),
                () -> new Sinfo().in(server),
                () -> new Scontrol().in(server),
                () -> new Sacctmgr().in(server),
                () -> new Sshare().in(server),
                Oarsplit::new,
                Oarprint::new);
    }

    /** One that must work without a server is a {@code Callable<Integer>}, and bin/oar sends it to a JVM by name. */
    private static List<Object> subcommands(Supplier<Server> server) {
        return List.of(
                new Up(),
                new Down(),
                new Demo(),
                new Doctor(),
                new Selftest(),
                new ServerDaemon(),
                new Oar.Agent(),
                new ListQueues().in(server),
                new ListRecurrences().in(server),
                new WeighShares().in(server),
                new SetQuota().in(server),
                new ListBudgets().in(server),
                new MonthlyReport().in(server),
                new ManageSite().in(server),
                new PlanMaintenance().in(server),
                new MoveToFront().in(server),
                new Requeue().in(server),
                new ManageModels().in(server),
                new TryInShadow().in(server),
                new ListAudit().in(server),
                new Top().in(server),
                new OarShell(),
                new CompletionScript(() -> commands(server)),
                new Complete(() -> commands(server)).in(server),
                new Web().in(server),
                new ManageTokens().in(server),
                new IssueToken().in(server),
                new ListAgents().in(server),
                new Revoke().in(server),
                new ImportOar().in(server),
                new BackUp().in(server),
                new RestoreBackup(),
                new ManageStrays().in(server),
                new MoveDatabase(),
                new AwaitNodes().in(server),
                new EndJobs().in(server));
    }
}
