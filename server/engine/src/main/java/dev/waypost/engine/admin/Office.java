package dev.waypost.engine.admin;

import dev.waypost.engine.alarm.Alarms;
import dev.waypost.engine.bulk.BulkJobs;
import dev.waypost.engine.deadletter.Redrives;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.policy.Governor;
import dev.waypost.engine.publish.Resends;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.roster.Resident;
import dev.waypost.engine.roster.Roster;
import dev.waypost.engine.roster.Rosters;
import dev.waypost.engine.round.Jobs;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Connections;
import dev.waypost.engine.twophase.TwoPhase;
import dev.waypost.engine.view.Views;
import dev.waypost.engine.webhook.Webhooks;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** All that an operator's request can read or change. Only for the engine's thread, inside {@code Engine.ask}. */
public record Office(
        Accounts accounts,
        Hosts hosts,
        Governor policies,
        Webhooks webhooks,
        Alarms alarms,
        Views views,
        Connections connections,
        Queues queues,
        Rosters rosters,
        BulkJobs jobs,
        Resends resends,
        Redrives redrives,
        Delays delays,
        TwoPhase twoPhase,
        Jobs engineJobs) {
    /** See {@link Rosters#inTurns}. */
    public Supplier<Roster> rosterOfHost(String host, Set<Resident.Spot> spots) {
        return rosters.inTurns(host, queues.in(host), spots, engineJobs);
    }

    /** Returns whether there was a connection with this id. */
    public boolean closeConnection(long id, String reason) {
        Optional<Connection> found = connections.all().stream()
                .filter(connection -> connection.login().id() == id)
                .findAny();
        found.ifPresent(connection -> connections.force(connection, reason));
        return found.isPresent();
    }
}
