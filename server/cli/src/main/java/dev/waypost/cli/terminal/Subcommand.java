package dev.waypost.cli.terminal;

import com.fasterxml.jackson.databind.JsonNode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** A command that prints its result as text and tables, or with {@code --json} as JSON. */
@Command(sortOptions = false, abbreviateSynopsis = true, scope = ScopeType.INHERIT)
public abstract class Subcommand implements Runnable {
    @SuppressWarnings("NullAway.Init") // Main attaches it before any command runs.
    protected Terminal terminal;

    @Option(names = "--json", scope = ScopeType.INHERIT, order = 90, description = "Print JSON, for scripts.")
    protected boolean json;

    public void attach(Terminal terminal) {
        this.terminal = terminal;
    }

    protected void printResult(JsonNode forScripts, String forPeople) {
        printResult(forScripts, () -> terminal.printLine(forPeople));
    }

    protected void printResult(JsonNode forScripts, TextTable table, String ifEmpty) {
        printResult(forScripts, () -> {
            if (table.isEmpty()) {
                terminal.printNote(ifEmpty);
            } else {
                terminal.print(table);
            }
        });
    }

    protected void printResult(JsonNode forScripts, Runnable forPeople) {
        if (json) {
            terminal.print(forScripts);
        } else {
            forPeople.run();
        }
    }

    /** Adds a table below what has been printed, unless it is empty. */
    protected void printSection(TextTable table) {
        if (!table.isEmpty()) {
            terminal.printLine("");
            terminal.print(table);
        }
    }
}
