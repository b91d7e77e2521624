package dev.waypost.engine.lease;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.lease.ClientFacts.TransactionStepAdded;
import dev.waypost.engine.lease.ClientFacts.TransactionStepsCleared;
import dev.waypost.engine.publish.PublishAndAckRequests;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.storage.MessageStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries the open transactions of leased connections over to a new leader. Their publishes and acks are recorded as
 * they come, and the new leader handles them again just before the channel's next request.
 */
final class OpenTransactions {
    private final EngineContext context;
    private final PublishAndAckRequests requests;
    private final ClientRegistry clients;
    private final Map<Channel, Replay> replays = new HashMap<>();

    OpenTransactions(EngineContext context, PublishAndAckRequests requests, ClientRegistry clients) {
        this.context = context;
        this.requests = requests;
        this.clients = clients;
    }

    void add(Channel channel, Request request) {
        if (!replays.containsKey(channel)) {
            TransactionStep step = request instanceof Request.Publish publish
                    ? new TransactionStep.Published(
                            context.messageStore.appendUnlessLatest(publish.message()), publish.mandatory())
                    : new TransactionStep.Settled((Request.Settle) request);
            clients.record(new TransactionStepAdded(channel.id(), step));
        }
    }

    void end(Channel channel) {
        endReplay(channel);
        if (clients.steps.containsKey(channel.id())) {
            clients.record(new TransactionStepsCleared(channel.id()));
        }
    }

    void restore(Channel channel) {
        requests.select(channel);
        List<TransactionStep> steps = clients.steps.get(channel.id());
        if (steps != null) {
            replays.put(channel, new Replay(channel, steps));
        }
    }

    /** Returns false if the channel's next request has to be retried, since its transaction is not whole yet. */
    boolean replay(Channel channel) {
        Replay replay = replays.isEmpty() ? null : replays.get(channel);
        if (replay == null) {
            return true;
        }
        while (replay.next < replay.steps.size()) {
            if (!replay.step()) {
                return false;
            }
            if (context.budget.isTurnOver()) {
                // The request is retried once this empty job has had its turn.
                context.jobs.runLater(channel.host().name(), () -> false);
                return false;
            }
        }
        endReplay(channel);
        return true;
    }

    private void endReplay(Channel channel) {
        Optional.ofNullable(replays.remove(channel)).ifPresent(context.messageStore::removeReader);
    }

    private final class Replay implements MessageStore.Reader {
        final Channel channel;
        final List<TransactionStep> steps;
        int next;

        Replay(Channel channel, List<TransactionStep> steps) {
            this.channel = channel;
            this.steps = steps;
        }

        /** Returns false if the step has to wait, as for the disk. */
        boolean step() {
            TransactionStep step = steps.get(next);
            Event done = step instanceof TransactionStep.Published published
                    ? publish(published)
                    : requests.settle(channel, ((TransactionStep.Settled) step).settle());
            next += done == null ? 0 : 1;
            return done != null;
        }

        /** A read's arrival starts a round, in which the request is retried. */
        @Override
        public void wake() {}

        private @Nullable Event publish(TransactionStep.Published step) {
            Message message = context.messageStore.read(
                    this, step.entry(), () -> TransactionStep.entriesOf(steps.subList(next, steps.size())));
            if (message == null && context.messageStore.unreadable(this, step.entry()) != null) {
                throw Refusal.preconditionFailed("a message of the open transaction is damaged on disk");
            }
            return message == null
                    ? null
                    : requests.publishWhole(channel, new Request.Publish(message, step.mandatory()));
        }
    }
}
