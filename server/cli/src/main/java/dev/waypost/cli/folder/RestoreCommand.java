package dev.waypost.cli.folder;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.DryRun;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.Subcommand;
import dev.waypost.store.backup.BackupFile;
import dev.waypost.store.disk.ShardFolders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Makes a new data folder from a backup, and checks it.")
public final class RestoreCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "FILE", description = "What 'waypost backup' wrote.")
    private Path file = Path.of("");

    @Parameters(index = "1", paramLabel = "DIR", description = "A new or an empty folder.")
    private Path folder = Path.of("");

    @Mixin
    private final DryRun dryRun = new DryRun();

    @Override
    public void run() {
        EmptyDataFolder.requireEmpty(folder);
        try (BackupFile backup = BackupFile.open(file, file.toString())) {
            if (dryRun.isOn()) {
                verify(backup);
            } else {
                restore(backup);
            }
        } catch (IOException failed) {
            throw CommandFailure.of("cannot read " + file, failed);
        }
    }

    private void verify(BackupFile backup) {
        try (ByteProgress progress = new ByteProgress(terminal, "Verifying", backup.sizeBytes())) {
            backup.verify(progress);
        }
        printResult(
                JsonTrees.object().put("dry_run", true).put("bytes", backup.sizeBytes()),
                "%s is whole. Would write %s to %s.".formatted(file, DisplayFormat.size(backup.sizeBytes()), folder));
    }

    private void restore(BackupFile backup) {
        try (OpenFolders open = new OpenFolders();
                ByteProgress progress = new ByteProgress(terminal, "Unpacking", backup.sizeBytes())) {
            backup.unpack(
                    IntStream.range(0, backup.shardCount())
                            .mapToObj(shard -> open.add(EmptyDataFolder.lock(ShardFolders.of(folder, shard))))
                            .toList(),
                    progress);
        }
        CheckResult found = CheckResult.of(folder, null, terminal);
        printResult(
                found.toJson(), () -> found.print(terminal, "Restored " + found.contents() + " to " + folder + "."));
        if (!found.isSound()) {
            throw new CommandFailure(
                    CommandFailure.Status.DAMAGED,
                    "the folder was damaged before it was backed up; see 'waypost check " + folder + " --salvage NEW'");
        }
    }
}
