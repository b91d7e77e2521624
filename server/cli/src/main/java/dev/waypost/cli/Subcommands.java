package dev.waypost.cli;

import dev.waypost.cli.admin.AlarmsCommand;
import dev.waypost.cli.admin.AttentionCommand;
import dev.waypost.cli.admin.DefinitionsCommand;
import dev.waypost.cli.admin.UsersCommand;
import dev.waypost.cli.cluster.ClusterCommands;
import dev.waypost.cli.folder.BackupCommand;
import dev.waypost.cli.folder.CheckCommand;
import dev.waypost.cli.folder.RestoreCommand;
import dev.waypost.cli.history.ConfirmCommand;
import dev.waypost.cli.history.DeadLetterJobCommand;
import dev.waypost.cli.history.MessageJobCommand;
import dev.waypost.cli.history.SearchCommand;
import dev.waypost.cli.history.TraceCommand;
import dev.waypost.cli.migrate.MigrateCommand;
import dev.waypost.cli.queue.ConsumeCommand;
import dev.waypost.cli.queue.PublishCommand;
import dev.waypost.cli.queue.QueuesCommand;
import dev.waypost.cli.terminal.Terminal;
import java.util.List;

/** Creates each subcommand by name. Picocli sets a command up by reflection, so a run creates only the one it names. */
final class Subcommands {
    private Subcommands() {}

    static List<String> names() {
        return List.of(
                "serve",
                "queues",
                "publish",
                "consume",
                "search",
                "trace",
                "resend",
                "redrive",
                "discard",
                "cancel",
                "release",
                "confirm",
                "attention",
                "alarms",
                "users",
                "definitions",
                "cluster",
                "migrate",
                "backup",
                "restore",
                "check",
                "completion");
    }

    static Object create(String name, Terminal terminal) {
        return switch (name) {
            case "serve" -> new ServeCommand(terminal.environment()).spec();
            case "queues" -> new QueuesCommand(terminal);
            case "publish" -> new PublishCommand(terminal);
            case "consume" -> new ConsumeCommand(terminal);
            case "search" -> new SearchCommand(terminal);
            case "trace" -> new TraceCommand(terminal);
            case "resend" -> new MessageJobCommand.Resend(terminal);
            case "redrive" -> new DeadLetterJobCommand.Redrive(terminal);
            case "discard" -> new DeadLetterJobCommand.Discard(terminal);
            case "cancel" -> new MessageJobCommand.Cancel(terminal);
            case "release" -> new MessageJobCommand.Release(terminal);
            case "confirm" -> new ConfirmCommand(terminal);
            case "attention" -> new AttentionCommand(terminal);
            case "alarms" -> new AlarmsCommand(terminal);
            case "users" -> new UsersCommand(terminal);
            case "definitions" -> new DefinitionsCommand(terminal);
            case "cluster" -> ClusterCommands.of(terminal, Main.class);
            case "migrate" -> new MigrateCommand(terminal);
            case "backup" -> new BackupCommand(terminal);
            case "restore" -> new RestoreCommand(terminal);
            case "check" -> new CheckCommand(terminal);
            case "completion" -> new CompletionCommand(terminal);
            default -> throw new IllegalArgumentException(name);
        };
    }
}
