package dev.waypost.cli.terminal;

import picocli.CommandLine.Option;

/** The option of the commands that change or drop many things at once. */
public final class DryRun {
    @Option(names = "--dry-run", order = 70, description = "Say what would be done, and change nothing.")
    private boolean on;

    public boolean isOn() {
        return on;
    }

    /** How the report begins: "Would purge", or "Purged". */
    public String verb(String infinitive, String past) {
        return on ? "Would " + infinitive : past;
    }
}
