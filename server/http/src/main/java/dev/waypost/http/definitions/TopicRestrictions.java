package dev.waypost.http.definitions;

import dev.waypost.http.json.JsonInput;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the users whom a file's topic permissions limit to certain routing keys. Waypost has no topic permissions, so
 * these users get no permission in that virtual host: the ordinary one alone would allow more than the file does.
 */
final class TopicRestrictions {
    private static final Set<String> EVERY_KEY = Set.of(".*", "^.*", ".*$", "^.*$");

    private TopicRestrictions() {}

    /** Adds a warning for each user. */
    static Set<HostScoped<String>> restrictedUsers(DefinitionsFile file, ImportWarnings warnings) {
        Set<HostScoped<String>> users = new LinkedHashSet<>();
        for (JsonInput entry : file.entries("topic_permissions")) {
            if (!Stream.of("write", "read")
                    .allMatch(
                            right -> EVERY_KEY.contains(entry.raw().path(right).asText()))) {
                HostScoped<String> user = new HostScoped<>(
                        file.hostOf(entry), entry.raw().path("user").asText());
                users.add(user);
                warnings.add(
                        "User '%s' gets no permission in vhost '%s': the file limits their routing keys by topic permissions, which are not supported. Grant one yourself if they may use any key.",
                        user.value(), user.host());
            }
        }
        return users;
    }
}
