package dev.waypost.http.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;

/** One line of routes.txt, whose header explains the columns. */
record AccessRule(String method, String path, String tag, String needs, String body, boolean changesFixture) {
    static List<AccessRule> all() throws IOException {
        try (InputStream table = AccessRule.class.getResourceAsStream("routes.txt")) {
            return new String(table.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(AccessRule::parse)
                    .toList();
        }
    }

    private static AccessRule parse(String line) {
        String[] cells = line.split(" +", 5);
        return new AccessRule(
                cells[0].replace("!", ""),
                cells[1],
                cells[2],
                cells[3],
                cells.length == 5 ? cells[4] : "",
                cells[0].endsWith("!"));
    }

    boolean allows(TestUser user) {
        return user.hasTag(tag)
                && switch (needs) {
                    case "-", "cluster" -> true;
                    case "member" -> user.hasRights("");
                    case "member|admin" -> user.hasRights("") || user.hasTag("administrator");
                    case "owner|monitor" -> user.hasTag("monitoring");
                    case "owner|admin" -> user.hasTag("administrator");
                    default -> user.hasRights(needs);
                };
    }

    /** The route that the server would pick: a fixed segment comes before a parameter. */
    String routeAmong(Set<String> routes) {
        String request = method + " " + path.split("\\?", 2)[0];
        return routes.stream()
                .sorted()
                .filter(route -> request.matches(route.replace("{rest}", ".+").replaceAll("\\{\\w+}", "[^/]+")))
                .findFirst()
                .orElse(request);
    }

    @Override
    public String toString() {
        return method + " " + path;
    }
}
