package dev.waypost.engine.feature.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations.PendingRoute;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.routing.Route;
import dev.waypost.engine.runtime.WorkBudget;
import java.util.List;

/** Counts a commit's operations before it starts, since bindings may have been added after the prepare. */
record CommitCostEstimator(EngineContext context) {
    /** Refuses a message that would make its transaction too large to commit. */
    void checkAdding(PreparedTransaction open, PendingRoute pendingRoute) {
        context.transactionLimits.checkOperations(open.operations() + PreparedTransaction.operationsOf(pendingRoute));
    }

    /** The operations that committing these messages would take now. Refuses as soon as they pass the limit. */
    long of(long hostId, List<PreparedMessage> messages) {
        VirtualHost host = requireNonNull(context.topology.findHost(hostId));
        long operations = 0;
        for (PreparedMessage message : messages) {
            operations += Math.max(1, of(host, message.head()));
            context.transactionLimits.checkOperations(operations);
        }
        return operations;
    }

    /** Matching many bindings counts too, even if it finds few queues. */
    private long of(VirtualHost host, Message message) {
        Exchange exchange = host.findExchange(message.exchange());
        long spentBefore = context.budget.spentBytes();
        Route route = exchange == null ? Route.NONE : context.router.route(host, exchange, message);
        return Math.max(
                route.allQueues().size() + route.delayedHops().size(),
                (context.budget.spentBytes() - spentBefore) / WorkBudget.FACT_BYTES);
    }
}
