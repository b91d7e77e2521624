package dev.waypost.http.access;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.http.fixture.Api;
import dev.waypost.http.fixture.TestBroker;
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
record Visitor(String name, Api api, String tag, String rights) {
    static List<Visitor> everyKind(TestBroker broker) {
        List<Visitor> visitors = new ArrayList<>();
        visitors.add(new Visitor("nobody", broker.anonymous(), null, null));
        visitors.add(new Visitor("impostor", broker.anonymous().as("guest", "wrong"), null, null));
        for (String tag : List.of("", "management", "policymaker", "monitoring", "administrator")) {
            for (String rights : Arrays.asList(null, "wr", "cr", "cw", "cwr")) {
                String name = (tag.isEmpty() ? "untagged" : tag) + "-" + requireNonNullElse(rights, "stranger");
                visitors.add(new Visitor(name, broker.user(name, tag), tag, rights));
                if (rights == null) {
                    broker.permit(name, "/", ".*", ".*", ".*");
                } else {
                    broker.permit(name, "v", pattern(rights, "c"), pattern(rights, "w"), pattern(rights, "r"));
                }
            }
        }
        Api console = broker.anonymous().with("X-Waypost-Console", "1");
        String cookie = console.post(
                        "/api/session", Map.of("username", "management-cr", "password", TestBroker.PASSWORD))
                .ok()
                .header("Set-Cookie");
        visitors.add(new Visitor("console", console.with("Cookie", cookie.split(";", 2)[0]), "management", "cr"));
        return visitors;
    }

    boolean holds(String needed) {
        return rights != null && needed.chars().allMatch(right -> rights.indexOf(right) >= 0);
    }

    boolean ranksAs(String wanted) {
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
