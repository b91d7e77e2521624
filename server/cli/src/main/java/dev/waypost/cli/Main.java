package dev.waypost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.Waypost;
import dev.waypost.WaypostException;
import dev.waypost.cli.history.EndTime;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.Subcommand;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.store.disk.StoreException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. An error that the user can correct is printed as one line; only a bug gets a stack trace. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(Terminal.system(), arguments));
    }

    static int run(Terminal terminal, String... arguments) {
        boolean named = arguments.length > 0 && Subcommands.names().contains(arguments[0]);
        return commandLine(terminal, named ? List.of(arguments[0]) : Subcommands.names())
                .setOut(new PrintWriter(terminal.out(), true, UTF_8))
                .setErr(terminal.err())
                .setParameterExceptionHandler((mistake, unused) -> reportUsage(mistake, terminal))
                .setExecutionExceptionHandler((failure, command, parsed) -> reportFailure(failure, terminal))
                .execute(arguments);
    }

    static CommandLine commandLine(Terminal terminal, List<String> commands) {
        CommandSpec waypost = CommandSpec.create().name("waypost");
        waypost.usageMessage().description("A message broker, and the commands that operate it.");
        CommandLine line = new CommandLine(waypost);
        commands.forEach(name -> line.addSubcommand(name, Subcommands.create(name, terminal)));
        prepare(line, terminal);
        if (!commands.equals(List.of("serve"))) {
            line.registerConverter(String.class, converterOf(Main::decoded))
                    .registerConverter(Path.class, converterOf(text -> Path.of(decoded(text))))
                    .registerConverter(int.class, converterOf(QuantityParser::count))
                    .registerConverter(long.class, converterOf(text -> (long) QuantityParser.count(text)))
                    .registerConverter(Duration.class, converterOf(QuantityParser::duration))
                    .registerConverter(Instant.class, converterOf(text -> QuantityParser.instant(text, Instant.now())))
                    .registerConverter(EndTime.class, converterOf(text -> QuantityParser.endTime(text, Instant.now())));
        }
        return line.setExpandAtFiles(false).setUsageHelpLongOptionsMaxWidth(32).setUsageHelpWidth(100);
    }

    /** Gives a command and all below it the help options and the terminal. */
    private static void prepare(CommandLine line, Terminal terminal) {
        line.getCommandSpec().version("Waypost " + Waypost.version()).mixinStandardHelpOptions(true);
        if (line.getCommandSpec().userObject() instanceof Subcommand command) {
            command.attach(terminal);
        }
        line.getSubcommands().values().forEach(subcommand -> prepare(subcommand, terminal));
    }

    private static <T> CommandLine.ITypeConverter<T> converterOf(Function<String, T> reader) {
        return text -> {
            try {
                return reader.apply(text);
            } catch (IllegalArgumentException wrong) {
                throw new TypeConversionException("'" + text + "' " + wrong.getMessage());
            }
        };
    }

    /** The JVM puts U+FFFD into an argument for bytes that the locale cannot decode. */
    private static String decoded(String argument) {
        if (argument.contains("\uFFFD")) {
            throw new IllegalArgumentException("cannot be decoded in this locale; set LC_ALL=C.UTF-8");
        }
        return argument;
    }

    private static int reportUsage(ParameterException mistake, Terminal terminal) {
        CommandSpec command = mistake.getCommandLine().getCommandSpec();
        String message = mistake instanceof UnmatchedArgumentException unmatched
                ? describeUnknown(unmatched.getUnmatched().get(0), command)
                : mistake.getMessage() + "; see '" + command.qualifiedName() + " --help'";
        return printFailure(CommandFailure.usage(message), terminal);
    }

    private static String describeUnknown(String word, CommandSpec command) {
        Collection<String> commands = command.subcommands().keySet();
        if (!word.startsWith("-")) {
            return commands.isEmpty()
                    ? "unexpected argument '" + word + "'; a value needs its flag before it"
                    : NameSuggestion.describeUnknown("command", word, commands);
        }
        String flag = word.split("=", 2)[0];
        List<String> commandsWithFlag = command.subcommands().values().stream()
                .map(CommandLine::getCommandSpec)
                .filter(subcommand -> subcommand.optionsMap().containsKey(flag))
                .map(CommandSpec::name)
                .toList();
        return commandsWithFlag.isEmpty()
                ? NameSuggestion.describeUnknown(
                        "flag", flag, command.optionsMap().keySet())
                : "flag '%s' needs a command before it: %s".formatted(flag, String.join(", ", commandsWithFlag));
    }

    private static int reportFailure(Exception failure, Terminal terminal) throws Exception {
        if (failure instanceof CommandFailure known) {
            return printFailure(known, terminal);
        }
        if (failure instanceof WaypostException || failure instanceof StoreException) {
            return printFailure(CommandFailure.of(String.valueOf(failure.getMessage())), terminal);
        }
        throw failure;
    }

    private static int printFailure(CommandFailure failure, Terminal terminal) {
        terminal.printNote("waypost: " + String.valueOf(failure.getMessage()).replaceAll("\\R", " "));
        return failure.status().code();
    }
}
