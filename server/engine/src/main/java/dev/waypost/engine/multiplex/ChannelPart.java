package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import java.util.function.Consumer;

/** A channel as one shard has it. It is opened there when the channel first needs that shard. */
final class ChannelPart {
    final ShardSession session;
    private final int number;
    private long lastWrite;
    private boolean isUsed;

    ChannelPart(ShardSession session, int number) {
        this.session = session;
        this.number = number;
    }

    int shard() {
        return session.shard;
    }

    /** False while the shard has only been told how the channel is set up, so that nobody has to wait for it. */
    boolean isUsed() {
        return isUsed;
    }

    void markUsed() {
        isUsed = true;
        session.markUsed();
    }

    /** For a request that cannot be refused, and that nobody waits for. */
    void setUp(Request request) {
        session.tell(number, 0, request);
    }

    /** For a publish or an ack. A refusal comes with this correlation. */
    void write(int correlation, Request request) {
        markUsed();
        lastWrite = session.tell(number, correlation, request);
    }

    void call(Request request, Consumer<Event> onAnswer) {
        markUsed();
        session.call(number, request, onAnswer);
    }

    boolean hasUnansweredWrites() {
        return !session.hasAnswered(lastWrite);
    }
}
