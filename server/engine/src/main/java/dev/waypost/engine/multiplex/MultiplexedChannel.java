package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.shard.ChannelDescription;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the commands of one channel in order across shards. Publishes and acks are passed on as they come. Any other
 * command runs alone, in <em>steps</em>: each step may call some shards, and the next begins once they have answered.
 * The first step makes sure that the channel's earlier commands, and the connection's acks, are durable on every shard.
 */
final class MultiplexedChannel {
    private final MultiplexedConnection connection;
    private final int number;
    private final ArrayDeque<SubmissionHold.Waiting> waiting = new ArrayDeque<>(2);
    private final ArrayDeque<Runnable> steps = new ArrayDeque<>(4);

    /** Null while it is closed. */
    private @Nullable OpenChannel open;

    private SubmissionHold.@Nullable Waiting current;
    private @Nullable Output refusal;
    private int awaitedCount;
    private boolean isRunning;
    private boolean isAbandoned;

    MultiplexedChannel(MultiplexedConnection connection, int number) {
        this.connection = connection;
        this.number = number;
    }

    int number() {
        return number;
    }

    MultiplexedConnection connection() {
        return connection;
    }

    /** Of the command that is running. */
    int correlation() {
        return current == null ? 0 : current.command().correlation();
    }

    boolean isIdle() {
        return current == null && waiting.isEmpty() && steps.isEmpty() && (open == null || open.answers.isEmpty());
    }

    void add(SubmissionHold.Waiting command) {
        waiting.addLast(command);
        run();
    }

    void resume(ChannelDescription state) {
        open = new OpenChannel(this, state);
    }

    void receive(ShardSession from, Output output) {
        OpenChannel state = open;
        if (output.event() instanceof Event.Refused refused) {
            if (state != null && state.removePart(from.shard) && refusal == null) {
                refusal = new Output(
                        number,
                        ShardSession.isCall(output.correlation()) ? correlation() : output.correlation(),
                        refused);
            }
            boolean wasRunning = isRunning;
            isRunning = true;
            from.failCalls(number, refused);
            isRunning = wasRunning;
        } else if (ShardSession.isCall(output.correlation())) {
            from.answered(output);
        } else if (state != null) {
            state.receive(from.shard, output.event());
        }
        run();
    }

    /** The connection has been refused. */
    void abandon() {
        isAbandoned = true;
        endCommand();
        waiting.forEach(command -> command.hold().release());
        waiting.clear();
    }

    /** Adds a step after those that the running command has already. */
    void then(Runnable step) {
        steps.addLast(step);
    }

    /** Adds a step before those. */
    void next(Runnable step) {
        steps.addFirst(step);
    }

    /** The next step waits for the answer. The callback is left out if the shard refuses. */
    void call(ChannelPart part, Request request, Consumer<Event> onAnswer) {
        part.call(request, awaited(onAnswer));
    }

    /** The same for a request to the connection. */
    void call(ShardSession session, Request request) {
        session.call(0, request, awaited(answer -> {}));
    }

    /** The next step waits until the router has a later version of the metadata than this. */
    void awaitMetadataAfter(long version) {
        Consumer<Event> done = awaited(nothing -> {});
        connection.table().whenLaterThan(version, () -> connection.inTurn(() -> done.accept(Event.DONE)));
    }

    /** The next step waits for the earlier commands, except on a shard that it calls anyway. */
    void barrier(int exceptShard) {
        for (ShardSession session : connection.sessions()) {
            if (session.shard != exceptShard
                    && (session.hasUnansweredAcks() || (open != null && open.hasUnansweredWritesOn(session.shard)))) {
                call(session, new Request.Ping());
            }
        }
    }

    void emit(Event event) {
        connection.emit(new Output(number, 0, event));
    }

    /** Closes the channel on the shards, which may deliver and confirm until they have answered. */
    void close(Runnable whenClosed) {
        next(() -> {
            open = null;
            whenClosed.run();
        });
        if (open != null) {
            open.beginClosing();
            for (ChannelPart part : open.parts()) {
                if (part.isUsed()) {
                    call(part, new Request.CloseChannel(), answer -> {});
                } else {
                    part.setUp(new Request.CloseChannel());
                }
            }
            open.awaitAutoDeletion();
        }
    }

    private Consumer<Event> awaited(Consumer<Event> onAnswer) {
        awaitedCount++;
        return answer -> {
            awaitedCount--;
            if (!(answer instanceof Event.Refused) && !isAbandoned) {
                onAnswer.accept(answer);
            }
            run();
        };
    }

    private void run() {
        if (isRunning || isAbandoned) {
            return;
        }
        isRunning = true;
        while (awaitedCount == 0 && advance()) {}
        isRunning = false;
        if (open == null && awaitedCount == 0 && isIdle()) {
            connection.remove(this);
        }
    }

    /** Returns false if there is nothing to do now. */
    private boolean advance() {
        Output refused = refusal;
        if (refused != null && open != null && !open.isClosing) {
            closeAfter(refused, open);
        } else if (!steps.isEmpty()) {
            steps.removeFirst().run();
        } else if (current != null) {
            endCommand();
        } else if (waiting.isEmpty()
                || (open != null && !open.mayBegin(waiting.getFirst().command()))) {
            return false;
        } else {
            current = waiting.removeFirst();
            connection.setCurrentHold(current.hold());
            begin(current.command());
            connection.setCurrentHold(null);
        }
        return true;
    }

    private void begin(Command command) {
        if (command.request() instanceof Request.CloseChannel) {
            barrier(-1);
            then(() -> close(() -> connection.answer(command, Event.DONE)));
        } else if (open != null) {
            open.begin(command);
        } else if (command.request() instanceof Request.OpenChannel) {
            refusal = null;
            open = new OpenChannel(this);
            connection.answer(command, Event.DONE);
        }
    }

    /** The client hears of a refusal last, as it would from one engine. A close of its own is still answered. */
    private void closeAfter(Output refused, OpenChannel state) {
        state.isClosing = true;
        steps.clear();
        if (current != null && current.command().request() instanceof Request.CloseChannel) {
            waiting.addFirst(current);
            current = null;
        }
        close(() -> connection.emit(refused));
    }

    private void endCommand() {
        if (current != null) {
            current.hold().release();
            current = null;
        }
    }
}
