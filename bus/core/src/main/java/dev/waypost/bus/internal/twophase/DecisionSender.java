package dev.waypost.bus.internal.twophase;

import dev.waypost.bus.BusException;
import dev.waypost.bus.Interceptor;
import dev.waypost.bus.Prepared;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.SendOutcome;
import dev.waypost.bus.internal.transport.Transport;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the commit or rollback of prepared messages to the brokers, and then tells the interceptors. */
public final class DecisionSender {
    private static final Logger LOG = LoggerFactory.getLogger(DecisionSender.class);
    private static final Duration CONFIRM_TIMEOUT = Duration.ofSeconds(10);

    private final Transport transport;
    private final List<Interceptor> interceptors;

    public DecisionSender(Transport transport, List<Interceptor> interceptors) {
        this.transport = transport;
        this.interceptors = interceptors;
    }

    /**
     * Returns whether all of the broker groups that hold some of the messages have confirmed the decision. A group that
     * misses it asks the checker by itself.
     */
    public boolean send(Prepared prepared, List<String> brokerGroups, boolean commit) {
        String id = prepared.id();
        String decision = commit ? "commit" : "rollback";
        var envelope = new Envelope(id, "(" + decision + ")", Map.of(Headers.DECIDES, decision), new byte[0]);
        var envelopes = brokerGroups.stream()
                .map(group -> envelope.with(Headers.BROKER_GROUP, group))
                .toList();
        var outcomes = transport.send(envelopes, Deadline.in(CONFIRM_TIMEOUT));
        for (var outcome : outcomes) {
            if (outcome.kind() == SendOutcome.Kind.REFUSED) {
                throw new BusException("The " + decision + " of " + id + " was refused: " + outcome.reason());
            }
            if (!outcome.isSent()) {
                LOG.warn("The {} of {} is left to its checker: {}", decision, id, outcome.reason());
            }
        }
        boolean confirmed = outcomes.stream().allMatch(SendOutcome::isSent);
        if (confirmed) {
            interceptors.forEach(interceptor -> notifyDecided(interceptor, prepared, commit));
        }
        return confirmed;
    }

    private static void notifyDecided(Interceptor interceptor, Prepared prepared, boolean committed) {
        try {
            interceptor.decided(prepared, committed);
        } catch (RuntimeException e) {
            LOG.warn("An interceptor failed on the decision of {}", prepared.id(), e);
        }
    }
}
