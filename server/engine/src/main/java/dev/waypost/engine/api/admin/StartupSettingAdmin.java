package dev.waypost.engine.api.admin;

/**
 * Remembers the values of the settings that change the broker's state when a node starts, such as its definitions file.
 * A value is known by its digest.
 */
public interface StartupSettingAdmin {
    /**
     * Whether the value that a node starts with is new, and so has to be applied. It is not if the node had it before,
     * or if the node only follows others to a value that they have applied.
     */
    boolean isNew(String setting, String node, String digest);

    /** Records a node's value. Call it once a new value has been applied, and for a value that is not new. */
    void record(String setting, String node, String digest);
}
