package dev.oarlock.cli;

import dev.oarlock.cli.accounting.Oaraccounting;
import dev.oarlock.cli.admin.ListAudit;
import dev.oarlock.cli.admin.ListQueues;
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
import dev.oarlock.cli.backend.Backend;
import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.backup.BackUp;
import dev.oarlock.cli.backup.MoveDatabase;
import dev.oarlock.cli.backup.RestoreBackup;
import dev.oarlock.cli.doctor.Doctor;
import dev.oarlock.cli.history.Oarhistory;
import dev.oarlock.cli.importing.ImportOar;
import dev.oarlock.cli.jobs.ListRecurrences;
import dev.oarlock.cli.jobs.Oaralter;
import dev.oarlock.cli.jobs.Oardel;
import dev.oarlock.cli.jobs.Oarhold;
import dev.oarlock.cli.jobs.Oarresume;
import dev.oarlock.cli.jobs.Oarwalltime;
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
import dev.oarlock.cli.split.Oarsplit;
import dev.oarlock.cli.sql.Oarsql;
import dev.oarlock.cli.status.Oarstat;
import dev.oarlock.cli.submit.Oarsub;
import dev.oarlock.cli.top.Top;
import dev.oarlock.cli.web.ManageTokens;
import dev.oarlock.cli.web.Web;
import dev.oarlock.wire.relay.Oarprint;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.shell.Oarconnect;
import dev.oarlock.wire.shell.Oarsh;
import java.util.List;
import java.util.function.Supplier;

/**
 * Every command. To add one, write a picocli class that extends {@link ServerCommand}, list it here and, unless it
 * is a subcommand of oar, link its name to bin/oar.
 */
final class CommandCatalog {
    private CommandCatalog() {}

    static List<Supplier<RelayCommand>> commands(Backend backend) {
        return List.of(
                () -> new Oar(subcommands(backend)),
                () -> new Oarsub().in(backend),
                () -> new Oarstat().in(backend),
                () -> new Oardel().in(backend),
                () -> new Oarhold().in(backend),
                () -> new Oarresume().in(backend),
                () -> new Oaralter().in(backend),
                () -> new Oarwalltime().in(backend),
                () -> new Oarnodes().in(backend),
                () -> new Oarnodesetting().in(backend),
                () -> new Oarremoveresource().in(backend),
                () -> new Oarproperty().in(backend),
                () -> new Oarqueue().in(backend),
                () -> new Oarnotify().in(backend),
                () -> new Oaradmissionrules().in(backend),
                () -> new Oarsql().in(backend),
                () -> new Oarhistory().in(backend),
                () -> new Oaraccounting().in(backend),
                () -> new Oarsh(backend::locate),
                () -> new Oarconnect(backend::locate),
                Oarsplit::new,
                Oarprint::new);
    }

    /** One that must work without a server is a {@code Callable<Integer>}, and bin/oar sends it to a JVM by name. */
    private static List<Object> subcommands(Backend backend) {
        return List.of(
                new Up(),
                new Down(),
                new Demo(),
                new Doctor(),
                new ServerDaemon(),
                new Oar.Agent(),
                new ListQueues().in(backend),
                new ListRecurrences().in(backend),
                new WeighShares().in(backend),
                new SetQuota().in(backend),
                new PlanMaintenance().in(backend),
                new MoveToFront().in(backend),
                new ManageModels().in(backend),
                new TryInShadow().in(backend),
                new ListAudit().in(backend),
                new Top().in(backend),
                new OarShell(),
                new CompletionScript(() -> commands(backend)),
                new Complete(() -> commands(backend)).in(backend),
                new Web().in(backend),
                new ManageTokens().in(backend),
                new IssueToken().in(backend),
                new ListAgents().in(backend),
                new Revoke().in(backend),
                new ImportOar().in(backend),
                new BackUp().in(backend),
                new RestoreBackup(),
                new MoveDatabase(),
                new AwaitNodes().in(backend),
                new EndJobs().in(backend));
    }
}
