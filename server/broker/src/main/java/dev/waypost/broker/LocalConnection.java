package dev.waypost.broker;

import dev.waypost.engine.budget.Account;
import dev.waypost.engine.client.Command;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Output;
import dev.waypost.engine.client.Peer;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.client.Submission;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An in-process client with one channel, for the HTTP gateway and webhooks. It sends the engine the same requests as an
 * AMQP client, so the same rules and permissions hold. The first refusal closes it, and fails every later call.
 * Messages are delivered with their whole bodies, and count as work memory until they are released or the connection
 * closes.
 */
public final class LocalConnection implements AutoCloseable {
    private static final int CHANNEL = 1;
    private static final int ANSWERED = 1;

    /** The memory of the connection's objects, here and in the engine, and of those of a pull or a webhook. */
    private static final int IDLE_BYTES = 2 << 10;

    private final Backstage backstage;
    private final Consumer<Event> news;
    private final Peer peer = new Inlet();
    private final Account account;
    private final LocalWindow window;
    private final CompletableFuture<Void> ended;
    private final ArrayDeque<CompletableFuture<Event>> calls = new ArrayDeque<>();
    private @Nullable Refusal refusal;
    private boolean closed;
    /** Returned messages are not counted against the window, since their publisher has counted the body already. */
    private volatile boolean expectsReturns;
    /** The outcome of the publish whose answer comes next. */
    private Outcome outcome = Outcome.ROUTED;

    LocalConnection(Backstage backstage, Request.Connect login, Consumer<Event> news) {
        this.backstage = backstage;
        this.news = news;
        this.account =
                backstage.budgets().memory().open(reason -> backstage.answers().execute(() -> fail(reason)));
        this.window = new LocalWindow(account);
        this.ended = backstage.promise();
        whenEnded(account::close);
        submit(List.of(
                new Command(0, 0, false, login),
                new Command(CHANNEL, 0, false, new Request.OpenChannel()),
                new Command(CHANNEL, 0, false, new Request.SelectConfirms())));
        account.add(IDLE_BYTES);
    }

    /** Runs the action once the connection is closed, or the broker has stopped. */
    public void whenEnded(Runnable action) {
        var unused = ended.whenComplete((nothing, stopped) -> action.run());
    }

    /** How many bytes of messages the caller should hold at a time. It shrinks as the work memory fills. */
    public int windowBytes(int maxBytes) {
        return account.windowBytes(maxBytes);
    }

    /** Completes with the answer once it is durable, or fails with a {@link Refusal}. */
    public CompletableFuture<Event> call(Request request) {
        CompletableFuture<Event> answer = backstage.promise();
        send(List.of(), request, answer);
        return answer;
    }

    /** Publishes a message whose body is all inline, and completes once that is durable. */
    public CompletableFuture<Outcome> publish(Message message, boolean mandatory) {
        int maxBytes = backstage.settings().amqp().maxMessageBytes();
        if (message.bodyBytes() > maxBytes) {
            return CompletableFuture.failedFuture(Refusal.preconditionFailed(
                    "message size %d is larger than configured max size %d (max-message-size)"
                            .formatted(message.bodyBytes(), maxBytes)));
        }
        if (backstage.hasDiskAlarm() && !message.exchange().equals(Exchange.CONTROL)) {
            return CompletableFuture.failedFuture(
                    ReplyCode.RESOURCE_ERROR.because("publishers are blocked: low on disk"));
        }
        expectsReturns |= mandatory;
        List<Request> parts = new ArrayList<>();
        for (ByteBuffer body = message.inlineBody();
                message.bodyBytes() > Message.MAX_PART_BYTES && body.hasRemaining(); ) {
            parts.add(new Request.BodyPart(Wire.take(body, Math.min(body.remaining(), Message.MAX_PART_BYTES))));
        }
        Message head = parts.isEmpty() ? message : message.splitInto(List.of());
        CompletableFuture<Event> answer = backstage.promise();
        // Attached before the answer can come, so that it reads the outcome before the next publish changes it.
        CompletableFuture<Outcome> published = answer.thenApply(done -> outcome);
        send(parts, new Request.Publish(head, mandatory), answer);
        return published;
    }

    /** Sets the send window: no message is delivered while those not yet {@linkplain #release released} fill it. */
    public void limitTo(int bytes) {
        window.limitTo(bytes);
    }

    public synchronized void release(Message message) {
        if (window.release(message) && !closed) {
            submit(List.of(new Command(0, 0, false, new Request.Drained())));
        }
    }

    /** Unacked messages return to their queues, and do not count as failed deliveries. */
    @Override
    public void close() {
        disconnect(false);
    }

    /** With {@code lost}, the unacked messages count as failed deliveries. */
    public synchronized void disconnect(boolean lost) {
        if (!closed) {
            closed = true;
            submit(List.of(new Command(0, 0, false, new Request.Disconnect(lost))));
            ended.complete(null);
        }
    }

    private synchronized void send(List<Request> before, Request request, CompletableFuture<Event> answer) {
        if (closed) {
            answer.completeExceptionally(reasonForEnd());
            return;
        }
        calls.addLast(answer);
        before.forEach(part -> submit(List.of(new Command(CHANNEL, 0, false, part))));
        submit(List.of(new Command(CHANNEL, ANSWERED, true, request)));
    }

    private void submit(List<Command> commands) {
        backstage.submit(List.of(new Submission(peer, commands, () -> {})));
    }

    private void receive(Output output) {
        Event event = output.event();
        if (event instanceof Event.Refused refused) {
            fail(refused.refusal());
        } else if (event instanceof Event.Returned returned) {
            outcome = Outcome.UNROUTABLE;
            releaseBody(returned.message());
        } else if (event instanceof Event.Repeated) {
            outcome = Outcome.DUPLICATE;
        } else if (event instanceof Event.Nacked) {
            outcome = Outcome.REFUSED;
        } else if (event instanceof Event.Got && !account.isOpen()) {
            // There is no memory for the body. The message returns to its queue as the connection closes.
            nextCall().ifPresent(call -> call.completeExceptionally(reasonForEnd()));
        } else if (output.origin() == ANSWERED) {
            Event whole = withWholeBody(event);
            nextCall().ifPresent(call -> call.complete(whole));
            outcome = Outcome.ROUTED;
        } else if (!(event instanceof Event.Confirmed) && isOpen()) {
            news.accept(withWholeBody(event));
        }
    }

    private void fail(Refusal reason) {
        refuse(reason).forEach(call -> call.completeExceptionally(reason));
        news.accept(new Event.Refused(reason));
    }

    private synchronized Refusal reasonForEnd() {
        return refusal != null ? refusal : ReplyCode.CHANNEL_ERROR.because("the connection is closed");
    }

    private synchronized boolean isOpen() {
        return !closed;
    }

    private synchronized Optional<CompletableFuture<Event>> nextCall() {
        return Optional.ofNullable(calls.pollFirst());
    }

    /** Closes the connection, and returns the calls that will get no answer. */
    private synchronized List<CompletableFuture<Event>> refuse(Refusal reason) {
        refusal = reason;
        close();
        List<CompletableFuture<Event>> unanswered = List.copyOf(calls);
        calls.clear();
        return unanswered;
    }

    private Event withWholeBody(Event event) {
        if (event instanceof Event.Delivered it) {
            return new Event.Delivered(
                    it.consumerTag(), it.deliveryTag(), it.redelivered(), whole(it.message()), it.ref(), it.failures());
        }
        return event instanceof Event.Got it
                ? new Event.Got(it.deliveryTag(), it.redelivered(), it.queuedCount(), whole(it.message()))
                : event;
    }

    /** Reads a split body back. Parts can be missing only if the connection has closed and the message is requeued. */
    private Message whole(Message message) {
        if (!message.isSplit()) {
            return message;
        }
        ByteBuffer body = ByteBuffer.allocate(message.bodyBytes());
        // One at a time, so that the body is not in memory twice.
        for (Extent part : message.notes().parts()) {
            backstage.store().blobs().readPresent(List.of(part)).values().forEach(body::put);
        }
        releaseBody(message);
        return Message.of(message.exchange(), message.routingKey(), message.properties(), body.array());
    }

    private synchronized void releaseBody(Message message) {
        if (message.isSplit() && !closed) {
            submit(List.of(new Command(0, 0, false, new Request.SplitBodySent())));
        }
    }

    public enum Outcome {
        ROUTED,
        /** Every queue that it was routed to has seen its id, and dropped it. */
        DUPLICATE,
        /** Reported only for a mandatory message. */
        UNROUTABLE,
        /** A full queue rejected it. */
        REFUSED
    }

    private final class Inlet implements Peer {
        @Override
        public void send(List<Output> outputs) {
            backstage.answers().execute(() -> outputs.forEach(LocalConnection.this::receive));
        }

        @Override
        public boolean wantsRepeatNotice() {
            return true;
        }

        @Override
        public boolean hasRoom() {
            return window.hasRoom();
        }

        @Override
        public void reserve(Message message) {
            if (!expectsReturns) {
                window.reserve(message);
            }
        }

        @Override
        public boolean hasMemoryFor(int storedBytes, int splitBodyBytes) {
            return window.hasMemoryFor(storedBytes, splitBodyBytes);
        }

        @Override
        public Account account() {
            return account;
        }
    }
}
