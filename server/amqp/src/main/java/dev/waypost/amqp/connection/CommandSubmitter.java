package dev.waypost.amqp.connection;

import dev.waypost.amqp.wire.AmqpMethod;
import dev.waypost.engine.api.budget.FlowWindow;
import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Submits a connection's commands to the engine in batches, and bounds the bytes that the engine has not handled yet.
 * At the bound the socket is not read, so TCP pushes back on that client alone.
 */
final class CommandSubmitter {
    private static final int MAX_BATCH_BYTES = 256 << 10;
    private static final int MAX_UNHANDLED_BYTES = 1 << 20;
    /** Roughly what a command takes on the heap beyond the bytes that it came in. */
    private static final int COMMAND_OVERHEAD_BYTES = 128;

    private final ClientPeer peer;
    private final Consumer<Submission> engine;
    private final MemoryAccount account;
    private final Runnable whenCaughtUp;
    private final FlowWindow window;
    private List<Command> batch = new ArrayList<>();
    private int batchBytes;
    private boolean disconnected;

    /** {@code whenCaughtUp} runs on the engine's thread once there is room again after {@link #hasRoom} was false. */
    CommandSubmitter(ClientPeer peer, Consumer<Submission> engine, MemoryAccount account, Runnable whenCaughtUp) {
        this.peer = peer;
        this.engine = engine;
        this.account = account;
        this.whenCaughtUp = whenCaughtUp;
        this.window = new FlowWindow(account, MAX_UNHANDLED_BYTES, 100);
    }

    void add(Command command, int sizeBytes) {
        if (disconnected) {
            return;
        }
        disconnected = command.request() instanceof Request.Disconnect;
        batch.add(command);
        batchBytes += sizeBytes + COMMAND_OVERHEAD_BYTES;
        if (batchBytes >= MAX_BATCH_BYTES) {
            flush();
        }
    }

    /** Submits a request on channel 0 at once. The engine answers unless the id is {@link AmqpMethod#NO_ID}. */
    void submit(Request request, int methodId) {
        add(new Command(0, methodId, methodId != AmqpMethod.NO_ID, request), 0);
        flush();
    }

    void flush() {
        if (batch.isEmpty()) {
            return;
        }
        int bytes = batchBytes;
        window.reserve(bytes);
        account.add(bytes);
        engine.accept(new Submission(peer, batch, bytes, () -> handled(bytes)));
        batch = new ArrayList<>();
        batchBytes = 0;
    }

    boolean hasRoom() {
        return window.hasRoom();
    }

    private void handled(int bytes) {
        account.add(-bytes);
        if (window.release(bytes)) {
            whenCaughtUp.run();
        }
    }
}
