package dev.waypost.engine.api.admin;

/** All that an operator's request can read or change. Only for the engine's thread, inside {@code Engine.ask}. */
public interface AdminApi {
    AccountAdmin accounts();

    HostAdmin hosts();

    PolicyAdmin policies();

    WebhookAdmin webhooks();

    AlarmAdmin alarms();

    Views views();

    MessageAdmin messages();

    BulkJobAdmin jobs();

    TwoPhaseAdmin twoPhase();

    StartupSettingAdmin startupSettings();

    ShardAdmin shards();

    /** Usable from any thread, also after the request has been answered. */
    DeclarationCheck declarationCheck();

    /** Returns whether there was a connection with this id. */
    boolean closeConnection(long id, String reason);
}
