package dev.waypost.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.RemoteCommand;
import dev.waypost.cli.terminal.AtomicOutputFile;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.TextFile;
import dev.waypost.cli.terminal.TextTable;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

@Command(description = "Exports and imports users, policies, queues, exchanges, bindings and webhooks.")
public final class DefinitionsCommand extends RemoteCommand {
    @Option(
            names = "--vhost",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            order = 80,
            description =
                    "Only this virtual host, without users. Default: the whole broker, or the one that a file is of")
    private @Nullable String vhost;

    @Override
    public void run() {
        throw CommandFailure.usage(
                "say 'definitions export' or 'definitions import'; see 'waypost definitions --help'");
    }

    @Command(description = "Writes the definitions in RabbitMQ's format, password hashes included.")
    void export(
            @Parameters(paramLabel = "FILE", arity = "0..1", description = "Default: standard output") @Nullable
                    Path file,
            @Option(names = "--secrets", description = "Include the webhooks' secrets.") boolean secrets) {
        JsonNode definitions = api().get(route().with("secrets", secrets));
        if (!secrets && !definitions.path("webhooks").isEmpty()) {
            terminal.printNote(
                    "The webhooks have no secrets in this export, so another broker would leave them out. Give --secrets to include those.");
        }
        byte[] text = (JsonTrees.indented(definitions) + "\n").getBytes(UTF_8);
        if (file == null) {
            terminal.write(text);
            return;
        }
        try (AtomicOutputFile written = AtomicOutputFile.begin(file)) {
            written.write(text, 0, text.length);
            written.complete();
        }
        printResult(JsonTrees.object().put("file", file.toString()), "Wrote the definitions to " + file + ".");
    }

    @Command(
            name = "import",
            description = "Adds what a file from Waypost or RabbitMQ defines, and lists what is not supported.")
    void importFrom(@Parameters(paramLabel = "FILE") String file) {
        byte[] text =
                CommandFailure.reading("definitions", file, TextFile::read).getBytes(UTF_8);
        JsonNode result = api().post(route(), Map.of("Content-Type", "application/json"), text);
        printResult(result, () -> {
            TextTable imported = new TextTable("IMPORTED", "COUNT");
            result.path("imported").forEachEntry((kind, count) -> imported.row(kind, count.asLong()));
            terminal.print(imported);
            TextTable unsupported = new TextTable("NOT SUPPORTED");
            result.path("unsupported").forEach(sentence -> unsupported.row(sentence.asText()));
            printSection(unsupported);
        });
    }

    private ApiRoute route() {
        return vhost == null ? ApiRoute.of("definitions") : ApiRoute.of("definitions/{}", vhost);
    }
}
