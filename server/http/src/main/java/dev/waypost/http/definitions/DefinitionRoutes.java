package dev.waypost.http.definitions;

import static dev.waypost.http.route.AccessLevel.ADMINISTRATOR;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Json;
import dev.waypost.http.login.Authenticator;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Export and import over HTTP, for the whole broker or for one virtual host. */
public record DefinitionRoutes(EngineAccess engine, Authenticator authenticator) {
    private static final ApiField<String> DOWNLOAD =
            ApiField.shortText("download", "A name under which a browser saves the file");
    private static final ApiField<Boolean> SECRETS = ApiField.flag("secrets", "Includes the webhooks' secrets");

    public List<HttpRoute> routes() {
        return List.of(
                exportRoute("/api/definitions", "Exports all definitions, with password hashes")
                        .to(call -> export(call, null)),
                exportRoute("/api/definitions/{vhost}", "Exports a virtual host's policies and topology")
                        .to(call -> export(call, call.virtualHost())),
                importRoute("/api/definitions", "Imports definitions, and lists what is not supported")
                        .to(call -> importFile(call, null)),
                importRoute("/api/definitions/{vhost}", "Imports policies and topology into a virtual host")
                        .to(call -> importFile(call, call.virtualHost())));
    }

    private static HttpRoute.Builder exportRoute(String path, String summary) {
        return HttpRoute.get(path, ADMINISTRATOR, summary)
                .query(DOWNLOAD, SECRETS)
                .with(HttpRoute.Trait.LENIENT, HttpRoute.Trait.AUDITED);
    }

    private static HttpRoute.Builder importRoute(String path, String summary) {
        return HttpRoute.post(path, ADMINISTRATOR, summary)
                .json(DefinitionsFile.FIELDS)
                .with(HttpRoute.Trait.LENIENT);
    }

    private CompletableFuture<Reply> export(ApiCall call, @Nullable String onlyHost) {
        boolean withSecrets = call.query().get(SECRETS);
        if (withSecrets) {
            call.audit("with the webhooks' secrets");
        }
        String fileName = call.query().find(DOWNLOAD);
        return engine.runBlocking(
                        () -> DefinitionsSnapshot.take(engine, host -> onlyHost == null || onlyHost.equals(host)))
                .thenApply(snapshot -> Reply.stream(
                        "application/json", new DefinitionsExport(snapshot, onlyHost != null, withSecrets)))
                .thenApply(reply -> fileName == null ? reply : reply.asDownload(fileName));
    }

    private CompletableFuture<Reply> importFile(ApiCall call, @Nullable String onlyHost) {
        if (call.headers().getOrDefault("Content-Type", "").startsWith("multipart/")) {
            throw new BadInput("send the file itself as the body, not as a field of a form");
        }
        byte[] file = call.body();
        String importer = call.caller().name();
        call.reserveMemory(file.length + Json.treeBytes(file));
        return authenticator
                .keepingSession(
                        call,
                        () -> engine.runBlocking(
                                () -> new DefinitionsImporter(engine).importJson(file, onlyHost, importer)))
                .thenApply(result -> {
                    call.audit(result.imported().properties().stream()
                            .map(count -> count.getValue() + " " + count.getKey())
                            .collect(joining(", ")));
                    ObjectNode json = Json.object().set("imported", result.imported());
                    result.ownUser()
                            .ifPresent(user -> json.put("own_user", user.isAdministrator() ? "replaced" : "demoted"));
                    return Reply.json(json.set("unsupported", Json.texts(result.unsupported())));
                });
    }
}
