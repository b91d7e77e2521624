package dev.waypost.amqp.connection;

import dev.waypost.engine.api.client.Submission;
import io.netty.util.concurrent.EventExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Batches the submissions of all connections that one network thread reads in a pass over its sockets. The engine is
 * then woken once, and the whole batch shares a round and an fsync.
 */
public final class SubmissionBatcher implements Consumer<Submission> {
    /** A batch of this size is passed on at once, so that the engine works while the remaining sockets are read. */
    private static final int MAX_BATCH_COMMANDS = 200;

    private final EventExecutor thread;
    private final Consumer<List<Submission>> engine;
    private List<Submission> collected = new ArrayList<>();
    private int commandCount;

    public SubmissionBatcher(EventExecutor thread, Consumer<List<Submission>> engine) {
        this.thread = thread;
        this.engine = engine;
    }

    @Override
    public void accept(Submission submission) {
        collected.add(submission);
        commandCount += submission.commands().size();
        if (commandCount >= MAX_BATCH_COMMANDS || thread.isShuttingDown()) {
            flush();
        } else if (collected.size() == 1) {
            // The event loop runs its tasks after it has read every socket that is ready.
            thread.execute(this::flush);
        }
    }

    private void flush() {
        if (!collected.isEmpty()) {
            engine.accept(collected);
            collected = new ArrayList<>();
            commandCount = 0;
        }
    }
}
