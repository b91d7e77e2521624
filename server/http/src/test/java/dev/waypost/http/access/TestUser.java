package dev.waypost.http.access;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A user with one combination of tag and permissions.
 *
 * @param tag empty for none; null if the user is not logged in
 * @param rights the initials of configure, write and read, as granted in the fixture's virtual host; null for a user
 *     who has full permissions only in another host
 */
record TestUser(String name, TestApiClient api, String tag, String rights) {
    static List<TestUser> everyKind(HttpTestBroker broker) {
        List<TestUser> users = new ArrayList<>();
        users.add(new TestUser("nobody", broker.anonymous(), null, null));
        users.add(new TestUser("impostor", broker.anonymous().as("guest", "wrong"), null, null));
        for (String tag : List.of("", "management", "policymaker", "monitoring", "administrator")) {
            for (String rights : Arrays.asList(null, "wr", "cr", "cw", "cwr")) {
                String name = (tag.isEmpty() ? "untagged" : tag) + "-" + requireNonNullElse(rights, "stranger");
                users.add(new TestUser(name, broker.user(name, tag), tag, rights));
                if (rights == null) {
                    broker.permit(name, "/", ".*", ".*", ".*");
                } else {
                    broker.permit(name, "v", pattern(rights, "c"), pattern(rights, "w"), pattern(rights, "r"));
                }
            }
        }
        TestApiClient console = broker.anonymous().with("X-Waypost-Console", "1");
        String cookie = console.post(
                        "/api/session", Map.of("username", "management-cr", "password", HttpTestBroker.PASSWORD))
                .ok()
                .header("Set-Cookie");
        users.add(new TestUser("console", console.with("Cookie", cookie.split(";", 2)[0]), "management", "cr"));
        return users;
    }

    boolean hasRights(String needed) {
        return rights != null && needed.chars().allMatch(right -> rights.indexOf(right) >= 0);
    }

    boolean hasTag(String wanted) {
        return switch (wanted) {
            case "anyone" -> true;
            case "user" -> tag != null;
            case "management" -> tag != null && !tag.isEmpty();
            default -> wanted.equals(tag) || "administrator".equals(tag);
        };
    }

    private static String pattern(String rights, String right) {
        return rights.contains(right) ? ".*" : "^$";
    }
}
