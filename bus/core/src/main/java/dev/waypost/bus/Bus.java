package dev.waypost.bus;

import java.lang.reflect.Type;
import java.sql.Connection;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Publishes and consumes inside the application's database transaction. One serves a whole application, from any
 * thread.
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

    /** On the topic of its class's {@link EventType}. */
    default String publish(Object event) {
        return publish(event instanceof Message message ? message : Message.of(event));
    }

    default String publish(String topic, Object payload) {
        return publish(Message.of(topic, payload));
    }

    /**
     * Sends the message if and only if this thread's transaction commits; outside one, it takes a transaction of its
     * own. {@linkplain BusBuilder#allowDirectPublish Without an outbox}, it returns once the broker has confirmed and
     * routed the message, or else throws.
     *
     * @return the message's id
     */
    String publish(Message message);

    /**
     * Writes the message at once in a transaction that the caller runs and the bus cannot see. Its key is locked from
     * now to the commit, so call this last. It stays behind what {@link #publish(Message)} was given in the
     * same transaction. The relay finds it soon after the commit.
     */
    String publish(Connection connection, Message message);

    default <R> CompletableFuture<R> request(String topic, Object payload, Class<R> replyType, Duration timeout) {
        return request(Message.of(topic, payload), replyType, timeout);
    }

    default <R> CompletableFuture<R> request(Message message, Class<R> replyType, Duration timeout) {
        return request(message, (Type) replyType, timeout);
    }

    /**
     * Publishes the message, and returns what the first {@link Responder} to commit returns for it. Inside a
     * transaction the message is sent at the commit, so waiting for the future before that throws.
     *
     * <p>The future fails with {@link RequestFailed} if the message dies at a responder, with a {@code TimeoutException}
     * once the timeout has passed since this call, and with a {@link BusException} if the transaction does not commit or
     * the bus closes. Neither a timeout nor cancelling takes the message back.
     */
    <R> CompletableFuture<R> request(Message message, Type replyType, Duration timeout);

    /** Drops the delayed messages with this id that are not yet due. It belongs to the transaction as a publish does. */
    void cancel(String messageId);

    void cancel(Connection connection, String messageId);

    default void checker(String name, Checker checker) {
        checker(name, Checker.DEFAULT_TIMEOUT, checker);
    }

    /** Answers for the messages that any instance has prepared under this name, once per timeout until they are decided. */
    void checker(String name, Duration timeout, Checker checker);

    /**
     * Has the broker hold messages unseen until they are committed, for work that cannot share a transaction with an
     * outbox. It returns once they are confirmed, or else rolls them back and throws.
     *
     * @param reference tells the checker which work to look for, such as an order's number
     */
    Prepared prepare(String checker, String reference, Message... messages);

    /** Runs the work in this thread's transaction, or else in a new one that commits unless the work throws. */
    <E extends Exception> void inTransaction(Work<E> work) throws E;

    default <T> void subscribe(String topic, String group, Class<T> payloadType, Handler<T> handler) {
        subscribe(Subscription.to(topic, payloadType).group(group).handle(handler));
    }

    /** To the topic of the class's {@link EventType}. */
    default <T> void subscribe(String group, Class<T> eventType, Handler<T> handler) {
        subscribe(Subscription.to(eventType).group(group).handle(handler));
    }

    /** Subscriptions that share a group are added before {@link #start()}; a new group can be added at any time. */
    void subscribe(Subscription<?> subscription);

    /**
     * Takes a topic from a group that this bus subscribes in, for all of its instances. The bus removes no binding by
     * itself, since an instance with other handlers may only be restarting. Messages that are left in the group's queue
     * move to its dead queue once no instance handles them.
     */
    void unbind(Binding binding);

    /** For try, confirm, cancel. From the first call on, the bus keeps one of the pool's connections for it. */
    Initiator initiator();

    /** Takes part in try, confirm, cancel under this name, and subscribes to its confirms and cancels. */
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
