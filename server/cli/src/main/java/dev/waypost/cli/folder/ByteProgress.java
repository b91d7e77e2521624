package dev.waypost.cli.folder;

import dev.waypost.cli.terminal.Progress;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.Words;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** A progress line that counts bytes. */
final class ByteProgress implements LongConsumer, AutoCloseable {
    private final Progress progress;
    private final Supplier<String> state;
    private long doneBytes;

    ByteProgress(Terminal terminal, String activity) {
        progress = terminal.progress();
        state = () -> activity + ": " + Words.size(doneBytes);
    }

    ByteProgress(Terminal terminal, String activity, long totalBytes) {
        progress = terminal.progress();
        state = () -> activity + ": " + Words.size(doneBytes) + " of " + Words.size(totalBytes);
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
