package dev.waypost.cli.admin;

import static dev.waypost.cli.terminal.JsonTrees.field;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.VirtualHostCommand;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.TextTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Lists and changes users and their permissions.")
public final class UsersCommand extends VirtualHostCommand {
    private static final String TAGS = "administrator, monitoring, policymaker, management, history or impersonator";

    @Override
    public void run() {
        list();
    }

    @Command(description = "Lists the users with their permissions in every virtual host. This is the default.")
    void list() {
        Map<String, ArrayNode> permissions = new HashMap<>();
        for (JsonNode permission : api().get(ApiRoute.of("permissions"))) {
            permissions
                    .computeIfAbsent(field(permission, "user"), unused -> JsonTrees.array())
                    .add(permission);
        }
        ArrayNode users = JsonTrees.array();
        TextTable table = new TextTable("NAME", "TAGS", "VHOST", "CONFIGURE", "WRITE", "READ");
        for (JsonNode user : api().get(ApiRoute.of("users"))) {
            String name = field(user, "name");
            ArrayNode granted = permissions.getOrDefault(name, JsonTrees.array());
            users.addObject()
                    .put("name", name)
                    .<ObjectNode>set("tags", user.path("tags"))
                    .set("permissions", granted);
            String tags = user.path("tags").valueStream().map(JsonNode::asText).collect(Collectors.joining(","));
            for (JsonNode each : granted.isEmpty() ? List.of(MissingNode.getInstance()) : granted) {
                table.row(
                        name,
                        tags,
                        field(each, "vhost"),
                        field(each, "configure"),
                        field(each, "write"),
                        field(each, "read"));
            }
        }
        printResult(users, table, "No users.");
    }

    @Command(description = "Adds a user, who may do nothing until granted permissions.")
    void add(
            @Parameters(paramLabel = "USER") String name,
            @Option(names = "--tags", paramLabel = "TAG", split = ",", description = "Any of " + TAGS + ".") @Nullable
                    List<String> tags,
            @Mixin NewPassword password) {
        if (api().find(user(name)).isPresent()) {
            throw CommandFailure.of("user '" + name + "' exists; set-password and set-tags change a user");
        }
        api().create(user(name), withPassword(tagList(tags), password.read(name, terminal)));
        done(name, "Added user '%s'; 'waypost users grant' gives permissions.");
    }

    @Command(name = "set-password", description = "Changes a user's password.")
    void setPassword(@Parameters(paramLabel = "USER") String name, @Mixin NewPassword password) {
        JsonNode tags = api().get(user(name)).path("tags");
        api().update(user(name), withPassword(tags, password.read(name, terminal)));
        done(name, "Changed the password of user '%s'.");
    }

    @Command(name = "set-tags", description = "Replaces a user's tags.")
    void setTags(
            @Parameters(index = "0", paramLabel = "USER") String name,
            @Parameters(
                            index = "1..*",
                            arity = "0..*",
                            paramLabel = "TAG",
                            split = ",",
                            description = "Any of " + TAGS + ".")
                    @Nullable
                    List<String> tags) {
        api().update(user(name), JsonTrees.object().set("tags", tagList(tags)));
        done(name, "Changed the tags of user '%s'.");
    }

    @Command(description = "Deletes a user, and closes that user's connections.")
    void delete(@Parameters(paramLabel = "USER") String name) {
        api().delete(user(name));
        done(name, "Deleted user '%s'.");
    }

    @Command(
            description = {
                "Replaces a user's permissions in one virtual host.",
                "Each is a regular expression for names of queues and exchanges; one that is left out allows nothing."
            })
    void grant(@Parameters(paramLabel = "USER") String name, @Mixin Permissions permissions) {
        api().put(ApiRoute.of("permissions/{}/{}", vhost, name), permissions.toJson());
        done(name, "Set the permissions of user '%s' in virtual host '%s'.");
    }

    @Command(description = "Takes away a user's permissions in one virtual host.")
    void revoke(@Parameters(paramLabel = "USER") String name) {
        api().delete(ApiRoute.of("permissions/{}/{}", vhost, name));
        done(name, "Revoked the permissions of user '%s' in virtual host '%s'.");
    }

    private void done(String name, String sentence) {
        printResult(JsonTrees.object().put("name", name), sentence.formatted(name, vhost));
    }

    /** The broker takes any tag, as RabbitMQ does, so a misspelt one would go unnoticed. */
    private JsonNode tagList(@Nullable List<String> tags) {
        List<String> given =
                tags == null ? List.of() : tags.stream().map(String::strip).toList();
        given.stream()
                .filter(tag -> !List.of(TAGS.split(", | or ", -1)).contains(tag))
                .forEach(tag -> terminal.printNote("Tag '" + tag + "' is none of " + TAGS + "."));
        return JsonTrees.of(given);
    }

    private static JsonNode withPassword(JsonNode tags, String password) {
        return JsonTrees.object().put("password", password).set("tags", tags);
    }

    private static ApiRoute user(String name) {
        return ApiRoute.of("users/{}", name);
    }

    static final class Permissions {
        @Option(
                names = "--configure",
                paramLabel = "REGEX",
                order = 1,
                description = "What the user may declare and delete.")
        private @Nullable String configure;

        @Option(names = "--write", paramLabel = "REGEX", order = 2, description = "What the user may publish to.")
        private @Nullable String write;

        @Option(
                names = "--read",
                paramLabel = "REGEX",
                order = 3,
                description = "What the user may consume, search and bind to.")
        private @Nullable String read;

        @Option(names = "--all", order = 4, description = "Allow everything that the options above do not limit.")
        private boolean all;

        JsonNode toJson() {
            if (!all && configure == null && write == null && read == null) {
                throw CommandFailure.usage("say what to grant: --configure, --write, --read or --all");
            }
            String otherwise = all ? ".*" : "";
            return JsonTrees.object()
                    .put("configure", Objects.requireNonNullElse(configure, otherwise))
                    .put("write", Objects.requireNonNullElse(write, otherwise))
                    .put("read", Objects.requireNonNullElse(read, otherwise));
        }
    }
}
