package dev.waypost.http.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;

/** One line of routes.txt, whose header explains the columns. */
record Row(String method, String path, String tag, String needs, String body, boolean usesUp) {
    static List<Row> all() throws IOException {
        try (InputStream table = Row.class.getResourceAsStream("routes.txt")) {
            return new String(table.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(Row::parse)
                    .toList();
        }
    }

    private static Row parse(String line) {
        String[] cells = line.split(" +", 5);
        return new Row(
                cells[0].replace("!", ""),
                cells[1],
                cells[2],
                cells[3],
                cells.length == 5 ? cells[4] : "",
                cells[0].endsWith("!"));
    }

    boolean allows(Visitor visitor) {
        return visitor.ranksAs(tag)
                && switch (needs) {
                    case "-", "cluster" -> true;
                    case "member" -> visitor.holds("");
                    case "member|admin" -> visitor.holds("") || visitor.ranksAs("administrator");
                    case "owner|monitor" -> visitor.ranksAs("monitoring");
                    case "owner|admin" -> visitor.ranksAs("administrator");
                    default -> visitor.holds(needs);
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
