package dev.waypost.bus;

import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.SendOutcome;
import dev.waypost.bus.internal.transport.Transport;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The messages of a two-phase publish, which the broker holds back. If the application neither commits nor rolls back,
 * or that call is lost, the {@link Checker} decides.
 */
public final class Prepared {
    private static final Logger LOG = LoggerFactory.getLogger(Prepared.class);
    private static final Duration CONFIRM_TIMEOUT = Duration.ofSeconds(10);

    private final Transport transport;
    private final List<Interceptor> interceptors;
    private final String id;
    private final List<String> brokerGroups;

    /**
     * A decision goes to each broker group that has some of the messages. Each would also ask the checker by itself.
     */
    Prepared(Transport transport, List<Interceptor> interceptors, String id, Collection<String> brokerGroups) {
        this.transport = transport;
        this.interceptors = interceptors;
        this.id = id;
        this.brokerGroups = List.copyOf(brokerGroups);
    }

    /** The transaction's id at the broker. Saved with the work, it lets the checker tell this attempt from others. */
    public String id() {
        return id;
    }

    /**
     * Releases the messages to their subscribers. An outage does not throw, since the application's work is done
     * anyway.
     *
     * @return false if the broker has not confirmed the commit, and so may have to ask the checker
     * @throws BusException if the broker refuses, as it does after a rollback
     */
    public boolean commit() {
        return decide(true);
    }

    /** Drops the messages. It returns and throws as {@link #commit} does. */
    public boolean rollBack() {
        return decide(false);
    }

    private boolean decide(boolean commit) {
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
            interceptors.forEach(interceptor -> notifyDecided(interceptor, commit));
        }
        return confirmed;
    }

    private void notifyDecided(Interceptor interceptor, boolean committed) {
        try {
            interceptor.decided(this, committed);
        } catch (RuntimeException e) {
            LOG.warn("An interceptor failed on the decision of {}", id, e);
        }
    }

    @Override
    public String toString() {
        return "Prepared[" + id + "]";
    }
}
