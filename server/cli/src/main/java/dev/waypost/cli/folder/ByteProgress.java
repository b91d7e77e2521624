package dev.waypost.cli.folder;

import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.ProgressLine;
import dev.waypost.cli.terminal.Terminal;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** A progress line that counts bytes. */
final class ByteProgress implements LongConsumer, AutoCloseable {
    private final ProgressLine progress;
    private final Supplier<String> state;
    private long doneBytes;

    ByteProgress(Terminal terminal, String activity) {
        progress = terminal.progress();
        state = () -> activity + ": " + DisplayFormat.size(doneBytes);
    }

    ByteProgress(Terminal terminal, String activity, long totalBytes) {
        progress = terminal.progress();
        state = () -> activity + ": " + DisplayFormat.size(doneBytes) + " of " + DisplayFormat.size(totalBytes);
    }

    @Override
    public void accept(long moreBytes) {
        doneBytes += moreBytes;
        progress.update(state);
    }

    long doneBytes() {
        return doneBytes;
    }

    @Override
    public void close() {
        progress.close();
    }
}
