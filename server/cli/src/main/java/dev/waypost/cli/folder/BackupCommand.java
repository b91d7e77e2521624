package dev.waypost.cli.folder;

import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.RemoteCommand;
import dev.waypost.cli.terminal.AtomicOutputFile;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.store.backup.BackupFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Copies a running broker's data into one file, with everything that it has confirmed.")
public final class BackupCommand extends RemoteCommand {
    private static final int BUFFER_BYTES = 256 << 10;

    @Parameters(
            paramLabel = "FILE",
            description = "Such as backup.zip. It appears, or is replaced, only once it is whole.")
    private Path file = Path.of("");

    @Override
    public void run() {
        try (AtomicOutputFile written = AtomicOutputFile.begin(file)) {
            long sizeBytes = api().download(ApiRoute.of("backup"), body -> save(body, written));
            verify(written.unfinished());
            written.complete();
            printResult(
                    JsonTrees.object().put("file", file.toString()).put("bytes", sizeBytes),
                    "Wrote %s to %s.".formatted(DisplayFormat.size(sizeBytes), file));
        }
    }

    private long save(InputStream body, AtomicOutputFile written) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        try (ByteProgress progress = new ByteProgress(terminal, "Copying")) {
            for (int count = body.read(buffer); count >= 0; count = body.read(buffer)) {
                written.write(buffer, 0, count);
                progress.accept(count);
            }
            return progress.doneBytes();
        }
    }

    private void verify(Path received) {
        try (BackupFile backup = BackupFile.open(received, "what the broker sent");
                ByteProgress progress = new ByteProgress(terminal, "Verifying", backup.sizeBytes())) {
            backup.verify(progress);
        } catch (IOException failed) {
            throw CommandFailure.of("cannot read " + received, failed);
        }
    }
}
