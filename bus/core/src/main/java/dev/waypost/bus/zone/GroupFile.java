package dev.waypost.bus.zone;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Broker groups from a file, which is read anew at each call. A line that starts with {@code #} is a comment.
 *
 * <pre>
 * east-1  east  amqp://a.example.com,amqp://b.example.com
 * west-1  west  amqp://c.example.com  draining
 * </pre>
 */
public record GroupFile(Path path) implements Supplier<List<BrokerGroup>> {
    private static final int MAX_BYTES = 1 << 20;

    @Override
    public List<BrokerGroup> get() {
        var groups = new ArrayList<BrokerGroup>();
        var lines = read().lines().map(String::strip).toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            try {
                if (!line.isEmpty() && !line.startsWith("#")) {
                    groups.add(parse(line));
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("Line " + (i + 1) + " of " + path + ": " + e.getMessage());
            }
        }
        return groups;
    }

    private String read() {
        try (var file = Files.newInputStream(path)) {
            byte[] bytes = file.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IllegalArgumentException("The file of broker groups " + path + " is larger than 1 MiB");
            }
            return new String(bytes, UTF_8).replace("\uFEFF", "");
        } catch (IOException e) {
            throw new IllegalArgumentException("Cannot read the broker groups from " + path + ": " + e, e);
        }
    }

    private static BrokerGroup parse(String line) {
        String[] words = line.replaceAll(",\\s+", ",").split("\\s+", -1);
        if (words.length != 3 && (words.length != 4 || !words[3].equals("draining"))) {
            throw new IllegalArgumentException("A group is NAME ZONE ADDRESS[,ADDRESS] [draining]");
        }
        var nodes = Stream.of(words[2].split(",(?=[A-Za-z]+://)", -1))
                .map(GroupFile::address)
                .toList();
        return new BrokerGroup(words[0], words[1], nodes, words.length == 4);
    }

    /** Parses an address. The exception of {@link URI} itself would show the password. */
    public static URI address(String text) {
        try {
            return new URI(text);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(
                    "A broker's address is no URI: " + e.getReason() + " at position " + e.getIndex());
        }
    }
}
