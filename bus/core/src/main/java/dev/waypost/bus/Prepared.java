package dev.waypost.bus;

import dev.waypost.bus.internal.twophase.DecisionSender;
import java.util.Collection;
import java.util.List;

/**
 * The messages of a two-phase publish, which the broker holds back. If the application neither commits nor rolls back,
 * or that call is lost, the {@link Checker} decides.
 */
public final class Prepared {
    private final String id;
    private final List<String> brokerGroups;
    private final DecisionSender decisions;

    Prepared(String id, Collection<String> brokerGroups, DecisionSender decisions) {
        this.id = id;
        this.brokerGroups = List.copyOf(brokerGroups);
        this.decisions = decisions;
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
        return decisions.send(this, brokerGroups, true);
    }

    /** Drops the messages. It returns and throws as {@link #commit} does. */
    public boolean rollBack() {
        return decisions.send(this, brokerGroups, false);
    }

    @Override
    public String toString() {
        return "Prepared[" + id + "]";
    }
}
