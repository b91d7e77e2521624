package dev.waypost.http.definitions;

import static dev.waypost.http.route.Access.ADMINISTRATOR;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Json;
import dev.waypost.http.login.Doorman;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Export and import over HTTP, for the whole broker or for one virtual host. */
public final class DefinitionRoutes {
    private static final Field<String> DOWNLOAD =
            Field.shortText("download", "A name under which a browser saves the file");
    private static final Field<Boolean> SECRETS =
            Field.flag("secrets", "Includes the webhooks' secrets").orElse(false);

    private final Desk desk;
    private final Doorman doorman;

    public DefinitionRoutes(Desk desk, Doorman doorman) {
        this.doorman = doorman;
        this.desk = desk;
    }

    public List<Route> routes() {
        return List.of(
                exporting("/api/definitions", "Exports all definitions, with password hashes")
                        .to(call -> export(call, null)),
                exporting("/api/definitions/{vhost}", "Exports a virtual host's policies and topology")
                        .to(call -> export(call, call.virtualHost())),
                importing("/api/definitions", "Imports definitions, and lists what is not supported")
                        .to(call -> load(call, null)),
                importing("/api/definitions/{vhost}", "Imports policies and topology into a virtual host")
                        .to(call -> load(call, call.virtualHost())));
    }

    private static Route.Builder exporting(String path, String summary) {
        return Route.get(path, ADMINISTRATOR, summary)
                .query(DOWNLOAD, SECRETS)
                .with(Route.Trait.LENIENT, Route.Trait.AUDITED);
    }

    private static Route.Builder importing(String path, String summary) {
        return Route.post(path, ADMINISTRATOR, summary)
                .json(DefinitionsFile.FIELDS)
                .with(Route.Trait.LENIENT);
    }

    private CompletableFuture<Reply> export(Call call, @Nullable String onlyHost) {
        boolean withSecrets = call.query().get(SECRETS);
        if (withSecrets) {
            call.audit("with the webhooks' secrets");
        }
        String fileName = call.query().find(DOWNLOAD);
        return desk.slowly(() -> Inventory.take(desk, host -> onlyHost == null || onlyHost.equals(host)))
                .thenApply(inventory ->
                        Reply.stream("application/json", new Export(inventory, onlyHost != null, withSecrets)))
                .thenApply(reply -> fileName == null ? reply : reply.asDownload(fileName));
    }

    private CompletableFuture<Reply> load(Call call, @Nullable String onlyHost) {
        if (call.headers().getOrDefault("Content-Type", "").startsWith("multipart/")) {
            throw new BadInput("send the file itself as the body, not as a field of a form");
        }
        return doorman.keepingSession(
                        call,
                        () -> desk.slowly(() -> new Importer(desk)
                                .run(call.body(), onlyHost, call.caller().name())))
                .thenApply(report -> {
                    call.audit(report.imported().properties().stream()
                            .map(count -> count.getValue() + " " + count.getKey())
                            .collect(joining(", ")));
                    ObjectNode json = Json.object().set("imported", report.imported());
                    report.ownUser()
                            .ifPresent(user -> json.put("own_user", user.isAdministrator() ? "replaced" : "demoted"));
                    return Reply.json(json.set("unsupported", Json.texts(report.unsupported())));
                });
    }
}
