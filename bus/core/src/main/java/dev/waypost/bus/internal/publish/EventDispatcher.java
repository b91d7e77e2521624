package dev.waypost.bus.internal.publish;

import dev.waypost.bus.Event;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.store.outbox.SendListener;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.SendOutcome;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes each {@link Event} to the listeners, on the caller's thread. A listener's exception is only logged. */
public final class EventDispatcher implements SendListener {
    private static final Logger LOG = LoggerFactory.getLogger(EventDispatcher.class);

    private final WireConvention convention;
    private final List<Consumer<Event>> listeners = new CopyOnWriteArrayList<>();

    public EventDispatcher(WireConvention convention) {
        this.convention = convention;
    }

    public void listen(Consumer<Event> listener) {
        listeners.add(listener);
    }

    @Override
    public void sendAttempted(Envelope envelope, SendOutcome outcome, Duration took) {
        var kind = switch (outcome.kind()) {
            case SENT -> Event.Kind.SENT;
            case UNROUTED -> Event.Kind.UNROUTED;
            case REFUSED, UNKNOWN -> Event.Kind.UNSENT;
        };
        emit(kind, envelope, null, took, outcome.server(), outcome.isSent() ? null : outcome.reason());
    }

    public void emit(Event.Kind kind, Envelope envelope, @Nullable String group, Duration took) {
        emit(kind, envelope, group, took, null, null);
    }

    private void emit(
            Event.Kind kind,
            Envelope envelope,
            @Nullable String group,
            Duration took,
            @Nullable String server,
            @Nullable String error) {
        if (listeners.isEmpty()) {
            return;
        }
        var event = new Event(
                kind,
                envelope.id(),
                convention.topic(envelope.topic()),
                group,
                envelope.applicationHeaders(),
                took,
                server,
                error,
                group == null ? envelope.header(Headers.PREPARE) : null);
        for (var listener : listeners) {
            try {
                listener.accept(event);
            } catch (RuntimeException | Error e) {
                LOG.warn("A listener failed on message {}", envelope.id(), e);
            }
        }
    }
}
