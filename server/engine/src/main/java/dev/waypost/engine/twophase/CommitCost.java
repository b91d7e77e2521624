package dev.waypost.engine.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.round.WorkBudget;
import dev.waypost.engine.route.Route;
import dev.waypost.engine.route.Router;
import dev.waypost.engine.session.TransactionLimits;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import java.util.List;

/** Counts a commit's operations before it starts, since bindings may have been added after the prepare. */
public final class CommitCost {
    private final Topology topology;
    private final Router router;
    private final WorkBudget budget;
    private final TransactionLimits limits;

    public CommitCost(Topology topology, Router router, WorkBudget budget, TransactionLimits limits) {
        this.topology = topology;
        this.router = router;
        this.budget = budget;
        this.limits = limits;
    }

    /** Refuses a message that would make its transaction too large to commit. */
    void checkAdding(Preparation open, Notes.Hold hold) {
        limits.checkOperations(open.operations() + Preparation.operationsOf(hold));
    }

    /** The operations that committing these messages would take now. Refuses as soon as they pass the limit. */
    long of(long hostId, List<PreparedMessage> messages) {
        VirtualHost host = requireNonNull(topology.findHost(hostId));
        long operations = 0;
        for (PreparedMessage message : messages) {
            operations += Math.max(1, of(host, message.head()));
            limits.checkOperations(operations);
        }
        return operations;
    }

    /** Matching many bindings counts too, even if it finds few queues. */
    private long of(VirtualHost host, Message message) {
        Exchange exchange = host.findExchange(message.exchange());
        long spentBefore = budget.spentBytes();
        Route route = exchange == null ? Route.NONE : router.route(host, exchange, message);
        return Math.max(
                route.allQueues().size() + route.detours().size(),
                (budget.spentBytes() - spentBefore) / WorkBudget.FACT_BYTES);
    }
}
