package dev.waypost.engine.retry;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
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
public final class Isolation {
    /** How long a connection gets nothing new while it settles its deliveries. Then the suspect goes out anyway. */
    private static final long MAX_DRAIN_MILLIS = 5_000;
    /** How long a connection gets no other deliveries while it holds a suspect. */
    private static final long MAX_ALONE_MILLIS = 30_000;

    private final Schedule schedule;
    private final Consumer<Connection> wake;
    private final Map<Connection, Reservation> reservations = new LinkedHashMap<>();
    private final Set<Queue> tiredOfWaiting = new HashSet<>();
    private final Deadlines<Connection> limits;

    /**
     * Starts with no connection reserved.
     *
     * @param wake offers a connection's consumers messages again
     */
    public Isolation(Queues queues, Schedule schedule, Consumer<Connection> wake) {
        this.schedule = schedule;
        this.wake = wake;
        this.limits = schedule.deadlines(this::limitReached);
        queues.onDeletion(tiredOfWaiting::remove);
    }

    public boolean allows(Subscription subscription) {
        Connection connection = subscription.channel().connection();
        Reservation reservation = reservations.isEmpty() ? null : reservations.get(connection);
        return reservation == null
                || (reservation.suspect() == null
                        && reservation.queue() == subscription.audience().queue()
                        && connection.isIdle());
    }

    /** If the head is a suspect and the connection has unacked messages, reserves the connection and returns true. */
    public boolean holdsBack(Queue queue, Place head, Connection connection) {
        if (!isSuspect(queue, head) || connection.isIdle() || tiredOfWaiting.contains(queue)) {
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
        if (isSuspect(queue, delivery.place())) {
            tiredOfWaiting.remove(queue);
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
        limits.set(connection, schedule.nowMillis() + millis);
    }

    private void limitReached(Connection connection) {
        Reservation reservation = requireNonNull(reservations.get(connection));
        if (reservation.suspect() == null && !reservation.queue().isDeleted() && !connection.isIdle()) {
            tiredOfWaiting.add(reservation.queue());
        }
        release(connection);
    }

    private void release(Connection connection) {
        reservations.remove(connection);
        limits.clear(connection);
        wake.accept(connection);
    }

    private static boolean isSuspect(Queue queue, Place place) {
        return place.wasLost() && queue.settings().retry().isHalfExhaustedBy(place.failures());
    }

    /** A connection that is reserved for a queue's suspect. The suspect is null until it has been delivered. */
    private record Reservation(Queue queue, @Nullable Delivery suspect) {}
}
