package dev.waypost.cli;

import dev.waypost.Waypost;
import dev.waypost.WaypostException;
import java.util.Collection;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. What a user can put right is one line; only a bug gets a stack trace. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(commandLine(System.getenv()).execute(arguments));
    }

    static CommandLine commandLine(Map<String, String> environment) {
        CommandSpec waypost = withHelp(CommandSpec.create().name("waypost"));
        waypost.usageMessage().description("An AMQP 0-9-1 message broker.");
        waypost.addSubcommand("serve", withHelp(new Serve(environment).spec()));
        return new CommandLine(waypost)
                .setExpandAtFiles(false)
                .setUsageHelpLongOptionsMaxWidth(32)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler((mistake, arguments) -> reportUsage(mistake))
                .setExecutionExceptionHandler(Main::reportFailure);
    }

    private static CommandSpec withHelp(CommandSpec command) {
        return command.version("Waypost " + Waypost.version()).mixinStandardHelpOptions(true);
    }

    private static int reportUsage(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        if (mistake instanceof UnmatchedArgumentException unmatched) {
            complain(command, describeUnknown(unmatched.getUnmatched().get(0), command));
        } else {
            String help = command.getCommandSpec().qualifiedName() + " --help";
            complain(command, mistake.getMessage() + "; see '" + help + "'");
        }
        return ExitCode.USAGE;
    }

    private static String describeUnknown(String word, CommandLine command) {
        Collection<String> commands = command.getSubcommands().keySet();
        if (!word.startsWith("-")) {
            return commands.isEmpty()
                    ? "unexpected argument '" + word + "'; a value needs its flag before it"
                    : Spelling.unknown("command", word, commands);
        }
        String flag = word.split("=", 2)[0];
        return commands.isEmpty()
                ? Spelling.unknown(
                        "flag", flag, command.getCommandSpec().optionsMap().keySet())
                : "flag '%s' needs a command before it: %s".formatted(flag, String.join(", ", commands));
    }

    private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (!(failure instanceof ConfigurationException || failure instanceof WaypostException)) {
            throw failure;
        }
        complain(command, String.valueOf(failure.getMessage()));
        return failure instanceof ConfigurationException ? ExitCode.USAGE : ExitCode.SOFTWARE;
    }

    private static void complain(CommandLine command, String message) {
        command.getErr().println("waypost: " + message.replaceAll("\\R", " "));
    }
}
