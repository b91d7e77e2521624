package dev.waypost.http.definitions;

import static dev.waypost.http.definitions.DefinitionsFile.NAME;
import static dev.waypost.http.definitions.DefinitionsFile.VHOST;
import static dev.waypost.http.definitions.DefinitionsFile.fieldNames;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.admin.PolicyAdmin;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.resource.PermissionJson;
import dev.waypost.http.resource.PolicyJson;
import dev.waypost.http.resource.UserDefinition;
import dev.waypost.http.resource.VhostDefinition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The virtual hosts, users, permissions and policies to import, checked against those that exist. */
final class AccessPlan {
    private static final Set<String> STRICT_POLICY_KEYS = Set.of("max-length", "max-length-bytes", "overflow");
    private static final List<String> HOST_FIELDS = List.of(
            "description", "tags", "metadata", "limits", "default_queue_type", "protected_from_deletion", "tracing");
    private static final Set<String> EVERY_ROUTING_KEY = Set.of(".*", "^.*", ".*$", "^.*$");
    private static final ApiField<String> USER_NAME =
            ApiField.shortText("user", "").required();

    final List<VhostDefinition> hosts = new ArrayList<>();
    final List<UserDefinition> users = new ArrayList<>();
    final List<Permission> permissions = new ArrayList<>();
    final List<Policy> policies = new ArrayList<>();

    /** Users whose permission in a virtual host is skipped, and revoked if they have one now. */
    final Set<HostScoped<String>> revoked = new HashSet<>();

    private final DefinitionsFile file;
    private final ImportWarnings warnings;
    private final LenientReader lenient;
    private final Set<String> knownHosts;
    private final Map<String, Boolean> isAdministratorByUser = new HashMap<>();
    private final Map<String, Set<String>> policyNamesByHost = new HashMap<>();

    AccessPlan(DefinitionsFile file, DefinitionsSnapshot existing, ImportWarnings warnings) {
        this.file = file;
        this.warnings = warnings;
        lenient = new LenientReader(warnings);
        knownHosts = existing.hosts().stream().map(HostView::name).collect(Collectors.toCollection(HashSet::new));
        existing.users().forEach(user -> isAdministratorByUser.put(user.name(), user.isAdministrator()));
        existing.policies().forEach(this::countPolicy);
        String onlyHost = file.onlyHost();
        if (onlyHost != null) {
            addHost(onlyHost, file.root());
            Stream.of("users", "vhosts", "permissions", "topic_permissions")
                    .filter(section -> !file.entries(section).isEmpty())
                    .forEach(section ->
                            warnings.add("The section '%s' is left out of an import into one vhost.", section));
        } else {
            file.read("vhosts", List.of(NAME), HOST_FIELDS.stream(), entry -> addHost(entry.get(NAME), entry));
            file.read(
                    "users",
                    List.of(NAME),
                    fieldNames(UserDefinition.FIELDS, "limits", "administrator"),
                    this::addUser);
            file.entries("topic_permissions").forEach(this::revokeIfRestricted);
            file.read("permissions", List.of(USER_NAME, VHOST), fieldNames(PermissionJson.FIELDS), this::addPermission);
        }
        file.read("policies", List.of(NAME, VHOST), fieldNames(PolicyJson.FIELDS), this::addPolicy);
        if (!isAdministratorByUser.containsValue(true)) {
            throw BadInput.at("users", "would leave the broker without an administrator");
        }
        // Administrators first, so that there is one at every moment.
        users.sort(Comparator.comparing(user -> !user.isAdministrator()));
    }

    String hostOf(JsonInput entry) {
        String host = file.hostOf(entry);
        if (!knownHosts.contains(host)) {
            throw entry.invalid(VHOST, "is '%s', which is neither in the file nor in the broker".formatted(host));
        }
        return host;
    }

    private void addHost(String name, JsonInput entry) {
        VhostDefinition host = lenient.read(entry, Set.of(), usable -> VhostDefinition.read(name, usable));
        if (host.asksForStreams()) {
            warnings.add("The default queue type of vhost '%s' is classic instead of stream.", name);
        }
        warnings.addHostSettings(name, entry);
        knownHosts.add(name);
        hosts.add(host);
    }

    private void addUser(JsonInput entry) {
        UserDefinition user = readUser(entry.get(NAME), withTags(entry));
        if (!entry.raw().path("limits").isEmpty()) {
            warnings.add("The limits of user '%s' are left out.", user.name());
        }
        isAdministratorByUser.put(user.name(), user.isAdministrator());
        users.add(user);
    }

    /** RabbitMQ accepts a malformed hash, which then matches no password. So such a user is imported without one. */
    private UserDefinition readUser(String name, JsonInput entry) {
        try {
            return UserDefinition.read(name, entry);
        } catch (Refusal unusableHash) {
            warnings.add("The password of user '%s' is left out: %s.", name, String.valueOf(unusableHash.getMessage()));
            return UserDefinition.read(name, entry.with("password_hash", null));
        }
    }

    /** The oldest exports have an {@code administrator} flag instead of tags. */
    private static JsonInput withTags(JsonInput user) {
        JsonNode flag = user.raw().path("administrator");
        return user.has(UserDefinition.TAGS) || flag.isMissingNode()
                ? user
                : user.with("tags", TextNode.valueOf(flag.asBoolean() ? "administrator" : ""));
    }

    /**
     * Waypost has no topic permissions. A user whom the file limits to certain routing keys gets no permission in that
     * virtual host, because the ordinary one alone would allow more than the file does.
     */
    private void revokeIfRestricted(JsonInput topicPermission) {
        JsonNode given = topicPermission.raw();
        if (!Stream.of("write", "read")
                .map(right -> given.path(right).asText())
                .allMatch(EVERY_ROUTING_KEY::contains)) {
            String host = file.hostOf(topicPermission);
            String user = given.path("user").asText();
            revoked.add(new HostScoped<>(host, user));
            warnings.add(
                    "User '%s' gets no permission in vhost '%s': the file limits their routing keys by topic permissions, which are not supported. Grant one yourself if they may use any key.",
                    user, host);
        }
    }

    private void addPermission(JsonInput entry) {
        String user = entry.get(USER_NAME);
        if (!isAdministratorByUser.containsKey(user)) {
            if (file.entries("users").stream()
                    .anyMatch(listed -> user.equals(listed.raw().path("name").textValue()))) {
                warnings.leaveOut(entry.place(), "its user is");
                return;
            }
            throw entry.invalid(USER_NAME, "is '%s', who is neither in the file nor in the broker".formatted(user));
        }
        HostScoped<String> holder = new HostScoped<>(hostOf(entry), user);
        if (!revoked.contains(holder)) {
            permissions.add(PermissionJson.read(user, holder.host(), entry));
        }
    }

    private void addPolicy(JsonInput entry) {
        String host = hostOf(entry);
        String name = entry.get(NAME);
        entry.get(PolicyJson.PATTERN);
        Optional<Policy> usable = lenient.read(
                withWholePriority(entry),
                "definition",
                STRICT_POLICY_KEYS,
                given -> Json.object().equals(given.raw().get("definition"))
                        ? Optional.empty()
                        : Optional.of(PolicyJson.read(host, name, given)));
        usable.ifPresentOrElse(
                policy -> addPolicy(policy, entry),
                () -> warnings.leaveOut(entry.place(), "it has no key that can be used"));
    }

    /** RabbitMQ accepts any number as a priority. */
    private JsonInput withWholePriority(JsonInput policy) {
        JsonNode priority = policy.raw().path("priority");
        if (!priority.isNumber() || (priority.canConvertToExactIntegral() && priority.canConvertToInt())) {
            return policy;
        }
        int whole = (int) Math.ceil(priority.doubleValue());
        warnings.add("'%s' is taken as %d.", policy.placeOf("priority"), whole);
        return policy.with("priority", IntNode.valueOf(whole));
    }

    private void addPolicy(Policy policy, JsonInput entry) {
        if (countPolicy(policy) > PolicyAdmin.MAX_POLICIES_PER_HOST) {
            throw BadInput.at(
                    entry.place(),
                    "is beyond the %d policies that a vhost may have".formatted(PolicyAdmin.MAX_POLICIES_PER_HOST));
        }
        PolicyJson.keysWithoutEffect(policy)
                .forEach(key -> warnings.add(
                        "The key '%s' of policy '%s' in vhost '%s' has no effect.", key, policy.name(), policy.host()));
        policies.add(policy);
    }

    private int countPolicy(Policy policy) {
        Set<String> names = policyNamesByHost.computeIfAbsent(policy.host(), host -> new HashSet<>());
        names.add(policy.name());
        return names.size();
    }
}
