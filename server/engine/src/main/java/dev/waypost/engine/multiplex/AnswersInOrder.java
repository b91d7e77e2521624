package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Answers the publishes and acks of an in-process client in the order of its commands, whichever shard is done first.
 */
final class AnswersInOrder {
    private final MultiplexedChannel channel;
    private final ArrayDeque<Answer> pending = new ArrayDeque<>(0);

    AnswersInOrder(MultiplexedChannel channel) {
        this.channel = channel;
    }

    boolean isEmpty() {
        return pending.isEmpty();
    }

    /** Returns the action that completes the answer, with the events that are to come just before it. */
    Consumer<List<Event>> reserve(Command command) {
        Answer answer = new Answer(command);
        pending.addLast(answer);
        return events -> {
            answer.before = events;
            while (!pending.isEmpty() && pending.getFirst().before != null) {
                Answer first = pending.removeFirst();
                Objects.requireNonNull(first.before).forEach(channel::emit);
                channel.connection().answer(first.command, Event.DONE);
            }
        };
    }

    private static final class Answer {
        final Command command;

        @Nullable
        List<Event> before;

        Answer(Command command) {
            this.command = command;
        }
    }
}
