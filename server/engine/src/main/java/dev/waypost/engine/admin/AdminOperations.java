package dev.waypost.engine.admin;

import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.admin.DeclarationCheck;
import dev.waypost.engine.api.admin.ShardAdmin;
import dev.waypost.engine.declare.DeclarationValidator;
import dev.waypost.engine.feature.AlarmRegistry;
import dev.waypost.engine.feature.policy.PolicyChanges;
import dev.waypost.engine.feature.twophase.TwoPhaseCoordinator;
import dev.waypost.engine.metadata.StartupSettingRegistry;
import dev.waypost.engine.metadata.WebhookRegistry;
import dev.waypost.engine.session.ActiveConnections;
import dev.waypost.engine.session.Connection;
import java.util.Optional;

/** The classes that carry out operators' requests. */
public record AdminOperations(
        AccountChanges accounts,
        VirtualHostLifecycle hosts,
        PolicyChanges policies,
        WebhookRegistry webhooks,
        AlarmRegistry alarms,
        ViewFactory views,
        MessageOperations messages,
        BulkJobLifecycle jobs,
        TwoPhaseCoordinator twoPhase,
        StartupSettingRegistry startupSettings,
        ShardAdmin shards,
        ActiveConnections connections)
        implements AdminApi {
    @Override
    public DeclarationCheck declarationCheck() {
        return DeclarationValidator.INSTANCE;
    }

    @Override
    public boolean closeConnection(long id, String reason) {
        Optional<Connection> found = connections.all().stream()
                .filter(connection -> connection.login().id() == id)
                .findAny();
        found.ifPresent(connection -> connections.forceClose(connection, reason));
        return found.isPresent();
    }
}
