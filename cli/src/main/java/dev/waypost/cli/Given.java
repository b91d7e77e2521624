package dev.waypost.cli;

/**
 * A value as the user wrote it.
 *
 * @param origin where, such as {@code flag --data} or {@code waypost.toml line 3}
 */
record Given(Setting setting, String text, String origin) {
    ConfigurationException invalid(String reason) {
        return new ConfigurationException("invalid %s '%s' (%s): %s".formatted(setting.key(), text, origin, reason));
    }
}
