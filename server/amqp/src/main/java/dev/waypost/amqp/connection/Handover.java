package dev.waypost.amqp.connection;

import dev.waypost.engine.client.Submission;
import io.netty.util.concurrent.EventExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Collects what one network thread reads in a pass over its sockets. The engine is then woken once, and all of it shares
 * a round and a sync.
 */
public final class Handover implements Consumer<Submission> {
    /** With this many, the engine had better work while the rest is read. */
    private static final int ENOUGH_COMMANDS = 200;

    private final EventExecutor thread;
    private final Consumer<List<Submission>> engine;
    private List<Submission> collected = new ArrayList<>();
    private int commandCount;

    public Handover(EventExecutor thread, Consumer<List<Submission>> engine) {
        this.thread = thread;
        this.engine = engine;
    }

    @Override
    public void accept(Submission submission) {
        collected.add(submission);
        commandCount += submission.commands().size();
        if (commandCount >= ENOUGH_COMMANDS || thread.isShuttingDown()) {
            flush();
        } else if (collected.size() == 1) {
            // Tasks run once every socket that is ready has been read.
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
