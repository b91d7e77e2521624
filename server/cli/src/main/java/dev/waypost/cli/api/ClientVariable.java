package dev.waypost.cli.api;

import java.util.Locale;

/** The variables that stand in for the options of {@link LoginOptions}. */
public enum ClientVariable {
    URL,
    USER,
    PASSWORD,
    PASSWORD_FILE,
    CA_FILE,
    CERT_FILE,
    KEY_FILE;

    public String variable() {
        return "WAYPOST_" + name();
    }

    String flag() {
        return "--" + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
