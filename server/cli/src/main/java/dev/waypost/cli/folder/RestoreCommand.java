package dev.waypost.cli.folder;

import dev.waypost.cli.terminal.DryRun;
import dev.waypost.cli.terminal.Failure;
import dev.waypost.cli.terminal.Json;
import dev.waypost.cli.terminal.Subcommand;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.Words;
import dev.waypost.store.backup.BackupFile;
import dev.waypost.store.disk.FolderDisk;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code waypost restore}. */
@Command(description = "Makes a new data folder from a backup, and checks it.")
public final class RestoreCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "FILE", description = "What 'waypost backup' wrote.")
    private Path file = Path.of("");

    @Parameters(index = "1", paramLabel = "DIR", description = "A new or an empty folder.")
    private Path folder = Path.of("");

    @Mixin
    private final DryRun dryRun = new DryRun();

    public RestoreCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public void run() {
        NewFolder.requireEmpty(folder);
        try (BackupFile backup = BackupFile.open(file, file.toString())) {
            if (dryRun.isOn()) {
                verify(backup);
            } else {
                restore(backup);
            }
        } catch (IOException failed) {
            throw Failure.of("cannot read " + file, failed);
        }
    }

    private void verify(BackupFile backup) {
        try (ByteProgress progress = new ByteProgress(terminal, "Verifying", backup.sizeBytes())) {
            backup.verify(progress);
        }
        answer(
                Json.object().put("dry_run", true).put("bytes", backup.sizeBytes()),
                "%s is whole. Would write %s to %s.".formatted(file, Words.size(backup.sizeBytes()), folder));
    }

    private void restore(BackupFile backup) {
        try (FolderDisk written = NewFolder.lock(folder)) {
            try (ByteProgress progress = new ByteProgress(terminal, "Unpacking", backup.sizeBytes())) {
                backup.unpack(written, progress);
            }
            Inspection found = Inspection.of(written, null, terminal);
            answer(found.toJson(), () -> {
                found.printDetails(terminal);
                terminal.say("Restored " + found.contents() + " to " + folder + ".");
            });
            if (!found.isSound()) {
                throw new Failure(
                        Failure.Status.DAMAGED,
                        "the folder was damaged before it was backed up; see 'waypost check " + folder
                                + " --salvage NEW'");
            }
        }
    }
}
