package dev.waypost.http.definitions;

import static dev.waypost.http.definitions.DefinitionsFile.NAME;
import static dev.waypost.http.definitions.DefinitionsFile.VHOST;
import static dev.waypost.http.definitions.DefinitionsFile.names;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.waypost.engine.access.Permission;
import dev.waypost.engine.policy.Governor;
import dev.waypost.engine.policy.Policy;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.view.HostView;
import dev.waypost.http.definitions.DefinitionsFile.Precedence;
import dev.waypost.http.form.HostForm;
import dev.waypost.http.form.PermissionForm;
import dev.waypost.http.form.PolicyForm;
import dev.waypost.http.form.UserForm;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Json;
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
    private static final Field<String> USER_NAME = Field.shortText("user", "").required();

    final List<HostForm> hosts = new ArrayList<>();
    final List<UserForm> users = new ArrayList<>();
    final List<Permission> permissions = new ArrayList<>();
    final List<Policy> policies = new ArrayList<>();

    /** Users whose permission in a virtual host is skipped, and revoked if they have one now. */
    final Set<InHost<String>> barred = new HashSet<>();

    private final DefinitionsFile file;
    private final Omissions omissions;
    private final OptionalSettings optional;
    private final Set<String> knownHosts;
    private final Map<String, Boolean> isAdministratorByUser = new HashMap<>();
    private final Map<String, Set<String>> policyNamesByHost = new HashMap<>();

    AccessPlan(DefinitionsFile file, Inventory present, Omissions omissions) {
        this.file = file;
        this.omissions = omissions;
        optional = new OptionalSettings(omissions);
        knownHosts = present.hosts().stream().map(HostView::name).collect(Collectors.toCollection(HashSet::new));
        present.users().forEach(user -> isAdministratorByUser.put(user.name(), user.isAdministrator()));
        present.policies().forEach(this::countPolicy);
        String onlyHost = file.onlyHost();
        if (onlyHost != null) {
            addHost(onlyHost, file.root());
            Stream.of("users", "vhosts", "permissions", "topic_permissions")
                    .filter(section -> !file.entries(section).isEmpty())
                    .forEach(section ->
                            omissions.add("The section '%s' is left out of an import into one vhost.", section));
        } else {
            file.read(
                    "vhosts",
                    List.of(NAME),
                    Precedence.LAST,
                    Stream.of(
                            "description",
                            "tags",
                            "metadata",
                            "limits",
                            "default_queue_type",
                            "protected_from_deletion",
                            "tracing"),
                    entry -> addHost(entry.get(NAME), entry));
            file.read(
                    "users",
                    List.of(NAME),
                    Precedence.LAST,
                    names(UserForm.FIELDS, "limits", "administrator"),
                    this::addUser);
            barred.addAll(TopicRestrictions.restrictedUsers(file, omissions));
            file.read(
                    "permissions",
                    List.of(USER_NAME, VHOST),
                    Precedence.LAST,
                    names(PermissionForm.FIELDS),
                    this::addPermission);
        }
        file.read("policies", List.of(NAME, VHOST), Precedence.LAST, names(PolicyForm.FIELDS), this::addPolicy);
        if (!isAdministratorByUser.containsValue(true)) {
            throw BadInput.at("users", "would leave the broker without an administrator");
        }
        // Administrators first, so that there is one at every moment.
        users.sort(Comparator.comparing(user -> !user.isAdministrator()));
    }

    String hostOf(Input entry) {
        String host = file.hostOf(entry);
        if (!knownHosts.contains(host)) {
            throw entry.bad(VHOST, "is '%s', which is neither in the file nor in the broker".formatted(host));
        }
        return host;
    }

    private void addHost(String name, Input entry) {
        HostForm host = optional.read(entry, Set.of(), usable -> HostForm.read(name, usable));
        if (host.asksForStreams()) {
            omissions.add("The default queue type of vhost '%s' is classic instead of stream.", name);
        }
        omissions.addHostSettings(name, entry);
        knownHosts.add(name);
        hosts.add(host);
    }

    private void addUser(Input entry) {
        UserForm user = readUser(entry.get(NAME), withTags(entry));
        if (!entry.raw().path("limits").isEmpty()) {
            omissions.add("The limits of user '%s' are left out.", user.name());
        }
        isAdministratorByUser.put(user.name(), user.isAdministrator());
        users.add(user);
    }

    /** RabbitMQ accepts a malformed hash, which then matches no password. So such a user is imported without one. */
    private UserForm readUser(String name, Input entry) {
        try {
            return UserForm.read(name, entry);
        } catch (Refusal unusableHash) {
            omissions.add(
                    "The password of user '%s' is left out: %s.", name, String.valueOf(unusableHash.getMessage()));
            return UserForm.read(name, entry.with("password_hash", null));
        }
    }

    /** The oldest exports have an {@code administrator} flag instead of tags. */
    private static Input withTags(Input user) {
        JsonNode flag = user.raw().path("administrator");
        return user.has(UserForm.TAGS) || flag.isMissingNode()
                ? user
                : user.with("tags", TextNode.valueOf(flag.asBoolean() ? "administrator" : ""));
    }

    private void addPermission(Input entry) {
        String user = entry.get(USER_NAME);
        if (!isAdministratorByUser.containsKey(user)) {
            if (file.entries("users").stream()
                    .anyMatch(listed -> user.equals(listed.raw().path("name").textValue()))) {
                omissions.leaveOut(entry.place(), "its user is");
                return;
            }
            throw entry.bad(USER_NAME, "is '%s', who is neither in the file nor in the broker".formatted(user));
        }
        InHost<String> holder = new InHost<>(hostOf(entry), user);
        if (!barred.contains(holder)) {
            permissions.add(PermissionForm.read(user, holder.host(), entry));
        }
    }

    private void addPolicy(Input entry) {
        String host = hostOf(entry);
        String name = entry.get(NAME);
        entry.get(PolicyForm.PATTERN);
        Optional<Policy> usable = optional.read(
                withWholePriority(entry),
                "definition",
                STRICT_POLICY_KEYS,
                given -> Json.object().equals(given.raw().get("definition"))
                        ? Optional.empty()
                        : Optional.of(PolicyForm.read(host, name, given)));
        usable.ifPresentOrElse(
                policy -> addPolicy(policy, entry),
                () -> omissions.leaveOut(entry.place(), "it has no key that can be used"));
    }

    /** RabbitMQ accepts any number as a priority. */
    private Input withWholePriority(Input policy) {
        JsonNode priority = policy.raw().path("priority");
        if (!priority.isNumber() || (priority.canConvertToExactIntegral() && priority.canConvertToInt())) {
            return policy;
        }
        int whole = (int) Math.ceil(priority.doubleValue());
        omissions.add("'%s' is taken as %d.", policy.placeOf("priority"), whole);
        return policy.with("priority", IntNode.valueOf(whole));
    }

    private void addPolicy(Policy policy, Input entry) {
        if (countPolicy(policy) > Governor.MAX_POLICIES_IN_A_HOST) {
            throw BadInput.at(
                    entry.place(),
                    "is beyond the %d policies that a vhost may have".formatted(Governor.MAX_POLICIES_IN_A_HOST));
        }
        PolicyForm.keysWithoutEffect(policy)
                .forEach(key -> omissions.add(
                        "The key '%s' of policy '%s' in vhost '%s' has no effect.", key, policy.name(), policy.host()));
        policies.add(policy);
    }

    private int countPolicy(Policy policy) {
        Set<String> names = policyNamesByHost.computeIfAbsent(policy.host(), host -> new HashSet<>());
        names.add(policy.name());
        return names.size();
    }
}
