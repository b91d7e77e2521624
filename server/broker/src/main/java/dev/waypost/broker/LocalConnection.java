package dev.waypost.broker;

import dev.waypost.amqp.connection.AmqpLimits;
import dev.waypost.engine.api.budget.FlowWindow;
import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.budget.MemoryCharge;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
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

    private final LocalClients clients;
    private final Consumer<Event> listener;
    private final ClientPeer peer = new EnginePeer();
    private final MemoryAccount account;
    /** Holds the messages that have been delivered and not released. */
    private final FlowWindow window;

    private final MemoryCharge windowCharge;
    private final CompletableFuture<Void> ended;
    private final ArrayDeque<CompletableFuture<Event>> calls = new ArrayDeque<>();
    private @Nullable Refusal refusal;
    private boolean closed;
    /** Returned messages are not counted against the window, since their publisher has counted the body already. */
    private volatile boolean expectsReturns;
    /** The outcome of the publish whose answer comes next. */
    private PublishOutcome outcome = PublishOutcome.ROUTED;

    LocalConnection(LocalClients clients, Request.Connect login, Consumer<Event> listener) {
        this.clients = clients;
        this.listener = listener;
        this.account = clients.budgets().memory().open(reason -> clients.callbacks.execute(() -> fail(reason)));
        this.window = new FlowWindow(account, FlowWindow.UNLIMITED, 100);
        this.windowCharge = new MemoryCharge(account);
        this.ended = clients.pending.create();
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
        CompletableFuture<Event> answer = clients.pending.create();
        send(List.of(), request, answer);
        return answer;
    }

    /** Publishes a message whose body is all inline, and completes once that is durable. */
    public CompletableFuture<PublishOutcome> publish(Message message, boolean mandatory) {
        AmqpLimits limits = clients.limits;
        if (message.bodyBytes() > limits.maxMessageBytes()) {
            return CompletableFuture.failedFuture(limits.messageTooLarge(message.bodyBytes()));
        }
        String blocked = clients.resourceAlarms().blockedReason();
        if (blocked != null && !message.exchange().equals(ExchangeDeclaration.CONTROL)) {
            return CompletableFuture.failedFuture(
                    ReplyCode.RESOURCE_ERROR.because("publishers are blocked: " + blocked));
        }
        expectsReturns |= mandatory;
        Message head = message.bodyBytes() > Message.MAX_PART_BYTES ? message.splitInto(List.of()) : message;
        List<Request> parts = new ArrayList<>();
        for (ByteBuffer body = message.inlineBody();
                message.bodyBytes() > Message.MAX_PART_BYTES && body.hasRemaining(); ) {
            parts.add(new Request.BodyPart(
                    WireStrings.take(body, Math.min(body.remaining(), Message.MAX_PART_BYTES)), head));
        }
        CompletableFuture<Event> answer = clients.pending.create();
        // Attached before the answer can come, so that it reads the outcome before the next publish changes it.
        CompletableFuture<PublishOutcome> published = answer.thenApply(done -> outcome);
        send(parts, new Request.Publish(head, mandatory), answer);
        return published;
    }

    /** Sets the send window: no message is delivered while those not yet {@linkplain #release released} fill it. */
    public void limitTo(int bytes) {
        window.setMaxBytes(bytes);
    }

    public synchronized void release(Message message) {
        boolean engineWaits = window.release(sizeOf(message));
        chargeWindow();
        if (engineWaits && !closed) {
            submit(0, new Request.Drained());
        }
    }

    /** Unacked messages return to their queues, and do not count as failed deliveries. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            submit(0, new Request.Disconnect(false));
            ended.complete(null);
        }
    }

    private synchronized void send(List<Request> before, Request request, CompletableFuture<Event> answer) {
        if (closed) {
            answer.completeExceptionally(closeReason());
            return;
        }
        calls.addLast(answer);
        before.forEach(part -> submit(CHANNEL, part));
        submit(List.of(new Command(CHANNEL, ANSWERED, true, request)));
    }

    private void submit(int channel, Request unanswered) {
        submit(List.of(new Command(channel, 0, false, unanswered)));
    }

    private void submit(List<Command> commands) {
        int sizeBytes = commands.stream()
                .mapToInt(command -> Submission.bodyBytesOf(command.request()))
                .sum();
        clients.backend.engine().accept(List.of(new Submission(peer, commands, sizeBytes, () -> {})));
    }

    private void receive(List<Output> outputs) {
        try {
            outputs.forEach(this::receive);
        } catch (Refusal unreadable) {
            fail(unreadable);
        }
    }

    private void receive(Output output) {
        Event event = output.event();
        if (event instanceof Event.Refused refused) {
            fail(refused.refusal());
        } else if (event instanceof Event.Returned returned) {
            outcome = PublishOutcome.UNROUTABLE;
            releaseBody(returned.message());
        } else if (event instanceof Event.Duplicate) {
            outcome = PublishOutcome.DUPLICATE;
        } else if (event instanceof Event.Nacked) {
            outcome = PublishOutcome.REFUSED;
        } else if (event instanceof Event.Got && !account.isOpen()) {
            // There is no memory for the body. The message returns to its queue as the connection closes.
            nextCall().ifPresent(call -> call.completeExceptionally(closeReason()));
        } else if (output.correlation() == ANSWERED) {
            Event whole = withWholeBody(event);
            nextCall().ifPresent(call -> call.complete(whole));
            outcome = PublishOutcome.ROUTED;
        } else if (!(event instanceof Event.Confirmed) && isOpen()) {
            listener.accept(withWholeBody(event));
        }
    }

    private void fail(Refusal reason) {
        refuse(reason).forEach(call -> call.completeExceptionally(reason));
        listener.accept(new Event.Refused(reason));
    }

    private synchronized Refusal closeReason() {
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

    /** Reads a split body back. Throws a {@link Refusal} if a part is damaged, or the connection has ended. */
    private Message whole(Message message) {
        if (!message.isSplit()) {
            return message;
        }
        ByteBuffer body = ByteBuffer.allocate(message.bodyBytes());
        // One at a time, so that the body is not in memory twice.
        for (Extent part : message.annotations().parts()) {
            CompletableFuture<List<byte[]>> read = clients.pending.create();
            clients.backend.bodies().read(List.of(part), read::complete);
            read.exceptionally(stopped -> List.of()).join().forEach(body::put);
        }
        if (body.hasRemaining()) {
            throw ReplyCode.INTERNAL_ERROR.because("the body of a message cannot be read");
        }
        releaseBody(message);
        return Message.of(message.exchange(), message.routingKey(), message.properties(), body.array());
    }

    private synchronized void releaseBody(Message message) {
        if (message.isSplit() && !closed) {
            submit(0, new Request.SplitBodySent());
        }
    }

    private void chargeWindow() {
        synchronized (windowCharge) {
            windowCharge.set(memoryFor(window.heldBytes()));
        }
    }

    private long memoryFor(long messageBytes) {
        return account.memory().bytesToHandleWhole(messageBytes);
    }

    /** The same for a split message and for its reassembled copy. */
    private static long sizeOf(Message message) {
        return (long) message.bodyBytes() + message.properties().sizeBytes();
    }

    public enum PublishOutcome {
        ROUTED,
        /** Every queue that it was routed to has seen its id, and dropped it. */
        DUPLICATE,
        /** Reported only for a mandatory message. */
        UNROUTABLE,
        /** A full queue rejected it. */
        REFUSED
    }

    private final class EnginePeer implements ClientPeer {
        @Override
        public void send(List<Output> outputs) {
            clients.callbacks.execute(() -> receive(outputs));
        }

        @Override
        public boolean wantsDuplicateNotice() {
            return true;
        }

        @Override
        public boolean takesBursts() {
            return true;
        }

        @Override
        public boolean hasRoom() {
            return window.hasRoom();
        }

        @Override
        public void reserve(Message message) {
            if (!expectsReturns) {
                window.reserve(sizeOf(message));
                chargeWindow();
            }
        }

        @Override
        public boolean hasMemoryFor(int storedBytes, int splitBodyBytes) {
            long heldBytes = window.heldBytes();
            return account.mayTake(memoryFor(heldBytes + storedBytes + splitBodyBytes) - memoryFor(heldBytes));
        }

        @Override
        public MemoryAccount account() {
            return account;
        }
    }
}
