package dev.waypost.cli;

import dev.waypost.cli.terminal.Terminal;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

/** {@code waypost completion}. */
@Command(description = {"Prints a completion script for bash and zsh.", "Try it with: source <(waypost completion)"})
final class CompletionCommand implements Runnable {
    private final Terminal terminal;

    CompletionCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        terminal.printBlock(AutoComplete.bash("waypost", Main.commandLine(terminal, Subcommands.names())));
    }
}
