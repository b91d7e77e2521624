package dev.waypost.http.definitions;

import dev.waypost.http.json.Input;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The users whom a file's topic permissions keep to certain routing keys. This broker cannot, so they get no permission
 * in that virtual host: their ordinary one alone would let them do more than the file does.
 */
final class TopicRestrictions {
    private static final Set<String> EVERY_KEY = Set.of(".*", "^.*", ".*$", "^.*$");

    private TopicRestrictions() {}

    /** Reports each. */
    static Set<InHost<String>> restrictedUsers(DefinitionsFile file, Omissions omissions) {
        Set<InHost<String>> users = new LinkedHashSet<>();
        for (Input entry : file.entries("topic_permissions")) {
            if (!Stream.of("write", "read")
                    .allMatch(
                            right -> EVERY_KEY.contains(entry.raw().path(right).asText()))) {
                InHost<String> user = new InHost<>(
                        file.hostOf(entry), entry.raw().path("user").asText());
                users.add(user);
                omissions.add(
                        "User '%s' gets no permission in vhost '%s': the file limits their routing keys by topic permissions, which are not supported. Grant one yourself if they may use any key.",
                        user.thing(), user.host());
            }
        }
        return users;
    }
}
