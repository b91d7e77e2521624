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
            case "queues" -> new QueuesCommand();
            case "publish" -> new PublishCommand();
            case "consume" -> new ConsumeCommand();
            case "search" -> new SearchCommand();
            case "trace" -> new TraceCommand();
            case "resend" -> new MessageJobCommand.Resend();
            case "redrive" -> new DeadLetterJobCommand.Redrive();
            case "discard" -> new DeadLetterJobCommand.Discard();
            case "cancel" -> new MessageJobCommand.Cancel();
            case "release" -> new MessageJobCommand.Release();
            case "confirm" -> new ConfirmCommand();
            case "attention" -> new AttentionCommand();
            case "alarms" -> new AlarmsCommand();
            case "users" -> new UsersCommand();
            case "definitions" -> new DefinitionsCommand();
            case "cluster" -> ClusterCommands.of(Main.class);
            case "migrate" -> new MigrateCommand();
            case "backup" -> new BackupCommand();
            case "restore" -> new RestoreCommand();
            case "check" -> new CheckCommand();
            case "completion" -> new CompletionCommand(terminal);
            default -> throw new IllegalArgumentException(name);
        };
    }
}
