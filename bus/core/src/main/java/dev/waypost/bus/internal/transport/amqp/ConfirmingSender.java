package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.SendOutcome;
import java.io.IOException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Publishes with confirms. Each caller borrows a channel, so a refused message disturbs no other caller. */
@SuppressWarnings("try") // A socket deadline is only there to be closed.
final class ConfirmingSender {
    private static final int MAX_CHANNELS = 64;

    private final BrokerConnection connection;
    private final Semaphore channels = new Semaphore(MAX_CHANNELS);
    private final Deque<ConfirmChannel> idle = new ConcurrentLinkedDeque<>();

    ConfirmingSender(BrokerConnection connection) {
        this.connection = connection;
    }

    BrokerConnection connection() {
        return connection;
    }

    SendOutcome send(BasicPublish publish, Deadline deadline) {
        return send(List.of(publish), deadline).get(0);
    }

    List<SendOutcome> send(List<BasicPublish> publishes, Deadline deadline) {
        var batch = new ConfirmChannel.Batch(publishes);
        try {
            transmit(batch, deadline);
            return batch.outcomes(index -> SendOutcome.unknown("The broker did not confirm"));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return batch.outcomes(index -> SendOutcome.unknown("The thread was interrupted"));
        } catch (TimeoutException e) {
            return batch.outcomes(index -> SendOutcome.unknown("The broker did not confirm in time"));
        } catch (IOException | ShutdownSignalException e) {
            if (!closedOnlyTheChannel(e)) {
                return batch.outcomes(index -> SendOutcome.unknown(BrokerConnection.reason(e)));
            }
            // The broker does not say which message closed the channel, so each unconfirmed one is sent alone.
            return batch.outcomes(index -> publishes.size() == 1
                    ? SendOutcome.refused(BrokerConnection.reason(e))
                    : send(publishes.get(index), deadline));
        }
    }

    private void transmit(ConfirmChannel.Batch batch, Deadline deadline)
            throws IOException, InterruptedException, TimeoutException {
        if (deadline.hasPassed() || !channels.tryAcquire(deadline.left().toNanos(), TimeUnit.NANOSECONDS)) {
            throw new TimeoutException();
        }
        try {
            var channel = write(batch, deadline);
            try {
                channel.awaitConfirms(deadline);
                idle.push(channel);
            } catch (InterruptedException e) {
                try (var unused = connection.closeSocketAt(deadline)) {
                    channel.close();
                }
                throw e;
            } catch (TimeoutException e) {
                if (!connection.isBlocked()) {
                    connection.closeSocket();
                }
                throw e;
            }
        } finally {
            channels.release();
        }
    }

    private ConfirmChannel write(ConfirmChannel.Batch batch, Deadline deadline) throws IOException, TimeoutException {
        try (var unused = connection.closeSocketAt(deadline)) {
            var channel = borrow();
            if (deadline.hasPassed()) {
                // Connecting used up the time, and another sender may have leased the rows by now.
                idle.push(channel);
                throw new TimeoutException();
            }
            channel.write(batch, connection.status());
            return channel;
        } catch (IOException | ShutdownSignalException e) {
            if (deadline.hasPassed()) {
                throw new TimeoutException();
            }
            throw e;
        }
    }

    private ConfirmChannel borrow() throws IOException {
        connection.ensureOpen();
        if (connection.isBlocked()) {
            throw new IOException(connection.status().problem());
        }
        for (var channel = idle.poll(); channel != null; channel = idle.poll()) {
            if (channel.isOpen()) {
                return channel;
            }
        }
        return new ConfirmChannel(connection.openChannel());
    }

    private static boolean closedOnlyTheChannel(Exception e) {
        return (e instanceof IOException ? e.getCause() : e) instanceof ShutdownSignalException signal
                && !signal.isHardError();
    }
}
