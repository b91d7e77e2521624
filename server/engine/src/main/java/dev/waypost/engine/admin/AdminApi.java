package dev.waypost.engine.admin;

import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.api.view.MessageListing;
import dev.waypost.engine.feature.AlarmRegistry;
import dev.waypost.engine.feature.deadletter.Redriver;
import dev.waypost.engine.feature.delay.DelayedMessages;
import dev.waypost.engine.feature.policy.PolicyChanges;
import dev.waypost.engine.feature.twophase.TwoPhaseCoordinator;
import dev.waypost.engine.metadata.WebhookRegistry;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.engine.session.ActiveConnections;
import dev.waypost.engine.session.Connection;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** All that an operator's request can read or change. Only for the engine's thread, inside {@code Engine.ask}. */
public record AdminApi(
        AccountChanges accounts,
        VirtualHostLifecycle hosts,
        PolicyChanges policies,
        WebhookRegistry webhooks,
        AlarmRegistry alarms,
        ViewFactory views,
        ActiveConnections connections,
        QueueRegistry queues,
        MessageLister lister,
        BulkJobLifecycle jobs,
        Resender resender,
        Redriver redriver,
        DelayedMessages delays,
        TwoPhaseCoordinator twoPhase,
        JobScheduler engineJobs) {
    /** See {@link MessageLister#listInTurns}. */
    public Supplier<MessageListing> listMessagesOfHost(String host, Set<ListedMessage.Status> statuses) {
        return lister.listInTurns(host, queues.inHost(host), statuses, engineJobs);
    }

    /** Returns whether there was a connection with this id. */
    public boolean closeConnection(long id, String reason) {
        Optional<Connection> found = connections.all().stream()
                .filter(connection -> connection.login().id() == id)
                .findAny();
        found.ifPresent(connection -> connections.forceClose(connection, reason));
        return found.isPresent();
    }
}
