package dev.waypost.engine.feature.retry;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Subscription;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a <em>suspect</em>, a message that may be crashing its consumers, alone on its connection. If that
 * connection is lost again, no message that was only prefetched beside the suspect is charged a failure.
 */
public final class PoisonMessageIsolation {
    /** How long a connection gets nothing new while it settles its deliveries. Then the suspect goes out anyway. */
    private static final long MAX_DRAIN_MILLIS = 5_000;
    /** How long a connection gets no other deliveries while it holds a suspect. */
    private static final long MAX_ALONE_MILLIS = 30_000;

    private final EngineClock clock;
    /** Offers a connection's consumers messages again. */
    private final Consumer<Connection> wake;

    private final Map<Connection, Reservation> reservations = new LinkedHashMap<>();
    private final Set<Queue> drainTimedOut = new HashSet<>();
    private final DeadlineQueue<Connection> reservationTimeouts;

    public PoisonMessageIsolation(EngineContext context, Consumer<Connection> wake) {
        this.clock = context.clock;
        this.wake = wake;
        this.reservationTimeouts = clock.deadlines(this::onReservationTimeout);
        context.queues.onDeletion(drainTimedOut::remove);
    }

    public boolean allows(Subscription subscription) {
        Connection connection = subscription.channel().connection();
        Reservation reservation = reservations.isEmpty() ? null : reservations.get(connection);
        return reservation == null
                || (reservation.suspect() == null
                        && reservation.queue() == subscription.consumers().queue()
                        && connection.isIdle());
    }

    /** If the head is a suspect and the connection has unacked messages, reserves the connection and returns true. */
    public boolean holdsBack(Queue queue, QueuedMessage head, Connection connection) {
        if (!isSuspect(queue, head) || connection.isIdle() || drainTimedOut.contains(queue)) {
            return false;
        }
        reserve(connection, new Reservation(queue, null), MAX_DRAIN_MILLIS);
        return true;
    }

    /** Call after each delivery that needs an ack. */
    public void delivered(Connection connection, Delivery delivery) {
        Queue queue = delivery.queue();
        if (!reservations.isEmpty()) {
            List.copyOf(reservations.keySet()).stream()
                    .filter(waiting -> new Reservation(queue, null).equals(reservations.get(waiting)))
                    .forEach(this::release);
        }
        if (isSuspect(queue, delivery.queued())) {
            drainTimedOut.remove(queue);
            reserve(connection, new Reservation(queue, delivery), MAX_ALONE_MILLIS);
        }
    }

    public void settled(Connection connection, List<Delivery> deliveries) {
        Reservation reservation = reservations.isEmpty() ? null : reservations.get(connection);
        if (reservation == null) {
            return;
        }
        if (reservation.suspect() == null) {
            wake.accept(connection);
        } else if (deliveries.stream().anyMatch(reservation.suspect()::isOfSameMessage)) {
            release(connection);
        }
    }

    private void reserve(Connection connection, Reservation reservation, long millis) {
        reservations.put(connection, reservation);
        reservationTimeouts.set(connection, clock.nowMillis() + millis);
    }

    private void onReservationTimeout(Connection connection) {
        Reservation reservation = requireNonNull(reservations.get(connection));
        if (reservation.suspect() == null && !reservation.queue().isDeleted() && !connection.isIdle()) {
            drainTimedOut.add(reservation.queue());
        }
        release(connection);
    }

    private void release(Connection connection) {
        reservations.remove(connection);
        reservationTimeouts.clear(connection);
        wake.accept(connection);
    }

    private static boolean isSuspect(Queue queue, QueuedMessage queued) {
        return queued.wasLost() && queue.settings().retry().isHalfExhaustedBy(queued.failures());
    }

    /** A connection that is reserved for a queue's suspect. The suspect is null until it has been delivered. */
    private record Reservation(Queue queue, @Nullable Delivery suspect) {}
}
