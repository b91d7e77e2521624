package dev.waypost.bus;

import java.lang.reflect.Type;
import java.sql.Connection;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Publishes and consumes inside the application's database transaction. One bus serves a whole application, and is
 * thread-safe.
 *
 * <pre>{@code
 * var bus = Bus.builder().broker(uri).dataSource(pool).build();
 * bus.subscribe("employees.resigned", "sso", Resigned.class, it -> disable(it.connection(), it.payload()));
 * bus.start();
 *
 * bus.inTransaction(connection -> {
 *     markResigned(connection, account);
 *     bus.publish("employees.resigned", new Resigned(account));
 * });
 * }</pre>
 */
public interface Bus extends AutoCloseable {
    static BusBuilder builder() {
        return new BusBuilder();
    }

    /** Publishes the event on the topic that its class's {@link EventType} names. */
    default String publish(Object event) {
        return publish(event instanceof Message message ? message : Message.of(event));
    }

    default String publish(String topic, Object payload) {
        return publish(Message.of(topic, payload));
    }

    /**
     * Sends the message if and only if this thread's transaction commits. Outside a transaction, the bus runs one for
     * the message alone. {@linkplain BusBuilder#allowDirectPublish Without an outbox}, the call returns once the broker
     * has confirmed and routed the message, or else throws.
     *
     * @return the message's id
     */
    String publish(Message message);

    /**
     * Writes the message to the outbox at once, in a transaction that the caller runs and the bus cannot see. The
     * message's key is locked from now to the commit, so call this last. The message is ordered after those that
     * {@link #publish(Message)} was given in the same transaction. The relay sends it soon after the commit.
     */
    String publish(Connection connection, Message message);

    default <R> CompletableFuture<R> request(String topic, Object payload, Class<R> replyType, Duration timeout) {
        return request(Message.of(topic, payload), replyType, timeout);
    }

    default <R> CompletableFuture<R> request(Message message, Class<R> replyType, Duration timeout) {
        return request(message, (Type) replyType, timeout);
    }

    /**
     * Publishes the message as a request. The future gets the result of the first {@link Responder} to commit. Inside a
     * transaction the request is sent at the commit, so waiting for the future before that throws.
     *
     * <p>The future fails with {@link RequestFailed} if a responder dead-letters the request, with a
     * {@code TimeoutException} once the timeout has passed since this call, and with a {@link BusException} if the
     * transaction does not commit or the bus closes. Neither a timeout nor cancelling takes the request back.
     */
    <R> CompletableFuture<R> request(Message message, Type replyType, Duration timeout);

    /** Drops the delayed messages with this id that are not yet due. Like a publish, this follows the transaction. */
    void cancel(String messageId);

    void cancel(Connection connection, String messageId);

    default void checker(String name, Checker checker) {
        checker(name, Checker.DEFAULT_TIMEOUT, checker);
    }

    /**
     * Registers the checker for the messages that any instance prepares under this name. The broker asks it once per
     * timeout until the messages are committed or rolled back.
     */
    void checker(String name, Duration timeout, Checker checker);

    /**
     * Starts a two-phase publish, for work that cannot share a transaction with an outbox: the broker holds the
     * messages back until they are committed. Returns once all are confirmed, or else rolls them back and throws.
     *
     * @param reference tells the checker which work to look for, such as an order's number
     */
    Prepared prepare(String checker, String reference, Message... messages);

    /** Runs the work in this thread's transaction, or else in a new one that commits unless the work throws. */
    <E extends Exception> void inTransaction(Work<E> work) throws E;

    default <T> void subscribe(String topic, String group, Class<T> payloadType, Handler<T> handler) {
        subscribe(Subscription.to(topic, payloadType).group(group).handle(handler));
    }

    /** Subscribes to the topic that the class's {@link EventType} names. */
    default <T> void subscribe(String group, Class<T> eventType, Handler<T> handler) {
        subscribe(Subscription.to(eventType).group(group).handle(handler));
    }

    /** Subscriptions that share a group are added before {@link #start()}; a new group can be added at any time. */
    void subscribe(Subscription<?> subscription);

    /**
     * Removes a binding from a group that this bus subscribes in, for all of the group's instances. The bus removes no
     * binding by itself, since an instance with other handlers may only be restarting. Messages that are left in the
     * group's queue move to its dead queue once no instance handles them.
     */
    void unbind(Binding binding);

    /** Starts try-confirm-cancel branches. From the first call on, the bus reserves one of the pool's connections. */
    Initiator initiator();

    /** Takes part in try-confirm-cancel under this name, and subscribes to the name's confirms and cancels. */
    <T> Guard<T> guard(String name, Class<T> reservationType, Guard.Ending<T> confirm, Guard.Ending<T> cancel);

    /**
     * Starts sending and consuming. If the broker can be reached, the groups' queues exist when this returns; if not,
     * the bus keeps trying in the background.
     *
     * @throws BusException if the broker refuses the login, or lacks a feature that is needed
     */
    Bus start();

    Monitor monitor();

    /** Lists keyed topics, and moves them between broker groups. It needs a database. */
    KeyedTopics keyedTopics();

    /** Lets running handlers finish, sends what has committed, and disconnects. */
    @Override
    void close();

    @FunctionalInterface
    interface Work<E extends Exception> {
        void run(Connection connection) throws E;
    }
}
