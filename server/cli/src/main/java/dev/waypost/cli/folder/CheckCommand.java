package dev.waypost.cli.folder;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.Subcommand;
import dev.waypost.store.disk.FolderDisk;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Verifies a stopped broker's data folder without changing it, and can salvage it.")
public final class CheckCommand extends Subcommand {
    @Parameters(paramLabel = "DIR", description = "The data folder.")
    private Path folder = Path.of("");

    @Option(
            names = "--salvage",
            paramLabel = "NEW",
            order = 1,
            description = "Write what is intact into this new folder.")
    private @Nullable Path salvageTo;

    @Override
    public void run() {
        if (salvageTo == null) {
            check();
        } else {
            salvage(salvageTo);
        }
    }

    private void check() {
        CheckResult found = CheckResult.of(folder, null, terminal);
        report(found, (found.isSound() ? folder + " is sound, with " : "Intact are ") + found.contents() + ".");
        if (!found.isSound()) {
            throw new CommandFailure(
                    CommandFailure.Status.DAMAGED,
                    folder + " is damaged; --salvage NEW writes what is intact into a new folder");
        }
    }

    private void salvage(Path target) {
        if (target.toAbsolutePath()
                .normalize()
                .startsWith(folder.toAbsolutePath().normalize())) {
            throw CommandFailure.usage("the new folder must lie outside " + folder + ", which is not to be changed");
        }
        try (FolderDisk written = EmptyDataFolder.lock(target)) {
            CheckResult found = CheckResult.of(folder, written, terminal);
            report(found, "Wrote " + found.contents() + " to " + target + ".");
        }
    }

    private void report(CheckResult found, String summary) {
        printResult(found.toJson(), () -> found.print(terminal, summary));
    }
}
