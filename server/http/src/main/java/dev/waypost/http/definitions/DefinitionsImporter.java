package dev.waypost.http.definitions;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.DefinitionsSource;
import dev.waypost.broker.HttpSettings;
import dev.waypost.broker.LocalConnection;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.message.LogText;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Json;
import dev.waypost.http.resource.PolicyJson;
import dev.waypost.http.resource.UserDefinition;
import dev.waypost.http.webhook.WebhookJson;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Validates a definitions file and then applies it. It deletes no resource. Every method blocks on the engine. */
public record DefinitionsImporter(EngineAccess engine) {
    private static final Logger LOG = LoggerFactory.getLogger(DefinitionsImporter.class);
    /** Enough to share an fsync, and few enough for the engine to serve its clients between batches. */
    private static final int REQUESTS_AT_ONCE = 200;

    /** What an import did. {@code ownUser} is the importing user, if the file replaced that user. */
    record Result(ObjectNode imported, List<String> unsupported, Optional<UserDefinition> ownUser) {}

    public void importAtStart(DefinitionsSource file) throws IOException {
        try {
            Result result = importJson(file.json(), null, null);
            LOG.info("Imported the definitions in {}: {}", file.name(), result.imported());
            result.unsupported().forEach(sentence -> LOG.warn("In the definitions: {}", LogText.escape(sentence)));
        } catch (BadInput failure) {
            throw DefinitionsSource.cannotImport(file.name(), String.valueOf(failure.getMessage()));
        }
    }

    /**
     * Imports a file's content.
     *
     * @param onlyHost the virtual host to import into; null for those that the file names
     * @param importer the user who gets full permissions in new virtual hosts, unless the file says otherwise
     */
    Result importJson(byte[] json, @Nullable String onlyHost, @Nullable String importer) {
        ImportWarnings warnings = new ImportWarnings();
        JsonNode tree = Json.parseFile(
                json,
                (name, line) -> warnings.addRepeated(
                        "The field '%s' is there twice, and the first counts".formatted(name), "line " + line));
        DefinitionsFile file = new DefinitionsFile(tree, onlyHost, warnings);
        DefinitionsSnapshot existing = DefinitionsSnapshot.take(engine, host -> true);
        AccessPlan access = new AccessPlan(file, existing, warnings);
        TopologyPlan topology = new TopologyPlan(
                file,
                access,
                existing,
                engine.context().settings().engine(),
                engine.ask(AdminApi::declarationCheck).join(),
                warnings);
        HttpSettings http = engine.context().settings().http();
        List<Webhook> webhooks = new WebhookPlan(access, topology, http, warnings).read(file, existing.webhooks());
        warnings.addUnsupportedSections(file);

        apply(access, importer);
        topology.stepsByHost.forEach((host, steps) -> apply(host, steps, requireNonNullElse(importer, "")));
        applyPolicies(access, existing);
        saveAll("webhooks", webhooks, (webhook, admin) -> WebhookJson.save(webhook, null, admin));
        ObjectNode imported = Json.object()
                .put("users", access.users.size())
                .put("vhosts", access.hosts.size())
                .put("permissions", access.permissions.size())
                .put("policies", access.policies.size())
                .put("exchanges", topology.exchangeCount)
                .put("queues", topology.queueCount)
                .put("bindings", topology.bindingCount)
                .put("webhooks", webhooks.size());
        return new Result(
                imported,
                warnings.sentences(),
                access.users.stream()
                        .filter(user -> user.name().equals(importer))
                        .findFirst());
    }

    private void apply(AccessPlan plan, @Nullable String importer) {
        List<UserDefinition> users =
                plan.users.stream().map(UserDefinition::hashed).toList();
        saveAll("vhosts", plan.hosts, (host, admin) -> host.save(admin, importer));
        saveAll("users", users, (user, admin) -> user.save(admin.accounts()));
        saveAll(
                "permissions",
                plan.permissions,
                (permission, admin) -> admin.accounts().grant(permission));
        saveAll(
                "topic_permissions",
                plan.revoked,
                (user, admin) -> admin.accounts().revoke(user.value(), user.host()));
    }

    private <T> void saveAll(String section, Collection<T> items, BiFunction<T, AdminApi, ?> save) {
        inBatches(List.copyOf(items), item -> section, item -> engine.ask(admin -> save.apply(item, admin)));
    }

    /** Policies come after the topology, so that their dead-letter exchanges exist before their limits apply. */
    private void applyPolicies(AccessPlan plan, DefinitionsSnapshot existing) {
        Set<JsonNode> unchanged =
                existing.policies().stream().map(PolicyJson.SHAPE::render).collect(Collectors.toSet());
        plan.policies.stream()
                .filter(policy -> !unchanged.contains(PolicyJson.SHAPE.render(policy)))
                .collect(Collectors.groupingBy(Policy::host))
                .forEach((host, policies) ->
                        await("policies", engine.ask(admin -> admin.policies().saveAll(host, policies))));
    }

    private void apply(String host, List<TopologyPlan.Step> steps, String user) {
        try (LocalConnection connection = engine.connectTrusted(user, host)) {
            inBatches(steps, TopologyPlan.Step::place, step -> connection.call(step.request()));
        }
    }

    private static <T> void inBatches(
            List<T> items, Function<T, String> place, Function<T, CompletableFuture<?>> begin) {
        for (int start = 0; start < items.size(); start += REQUESTS_AT_ONCE) {
            List<T> batch = items.subList(start, Math.min(items.size(), start + REQUESTS_AT_ONCE));
            List<CompletableFuture<?>> answers =
                    batch.stream().<CompletableFuture<?>>map(begin).toList();
            for (int i = 0; i < batch.size(); i++) {
                await(place.apply(batch.get(i)), answers.get(i));
            }
        }
    }

    /** The file has been validated, so only a concurrent change can make this fail. */
    private static void await(String place, CompletableFuture<?> answer) {
        try {
            answer.join();
        } catch (CompletionException failure) {
            LOG.warn("An import of definitions stopped part of the way, at {}", place);
            throw BadInput.at(
                    place,
                    "was refused, and the import stopped part of the way: "
                            + requireNonNullElse(failure.getCause(), failure).getMessage());
        }
    }
}
