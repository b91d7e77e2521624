package dev.waypost.manual;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Follows the manual in the unpacked archive, as a new user would, but on free ports. */
@DisabledOnOs(OS.WINDOWS)
class TutorialsTest {
    private static final int TIMEOUT_SECONDS = 60;
    private static final Pattern READY = Pattern.compile("Waypost ready.*(amqp://[\\d.:]+).*(http://[\\d.:]+).*\\n");

    @TempDir
    static Path home;

    private static final Map<String, String> variables = new HashMap<>();
    private static Page fiveMinutes;
    private static Process broker;
    private static String amqpUri;

    @BeforeAll
    static void unpackAndServe() throws Exception {
        variables.put(
                "ARCHIVE",
                Path.of("target", System.getProperty("archive") + ".tar.gz")
                        .toAbsolutePath()
                        .toString());
        variables.put("JAVA_HOME", System.getProperty("java.home"));
        run("tar xzf \"$ARCHIVE\" --strip-components=1");
        fiveMinutes = Page.read(home.resolve("docs/start/broker.md"));

        Path log = home.resolve("broker.log");
        broker = start("exec " + fiveMinutes.listings("sh").get(0).strip() + " --amqp-port 0 --http-port 0", log);
        await().atMost(TIMEOUT_SECONDS, SECONDS)
                .untilAsserted(() -> assertThat(log).content().containsPattern(READY));
        MatchResult ready =
                READY.matcher(Files.readString(log)).results().findFirst().orElseThrow();
        amqpUri = ready.group(1);
        variables.put("WAYPOST_URL", ready.group(2));
    }

    @AfterAll
    static void stopTheBroker() throws InterruptedException {
        if (broker != null) {
            broker.destroyForcibly().waitFor();
        }
    }

    @Test
    void theBrokerInFiveMinutesPrintsWhatItShows() throws Exception {
        String python = python();
        String worker = fiveMinutes.listings("python").get(0);
        Files.writeString(home.resolve("worker.py"), worker.replace("amqp://127.0.0.1:5672", amqpUri));
        String transcript = String.join("", fiveMinutes.listings("console"));

        List<String> steps =
                Pattern.compile("(?m)^\\$ ").splitAsStream(transcript).skip(1).toList();
        assertThat(steps).isNotEmpty();
        for (String step : steps) {
            String[] commandAndOutput = step.split("\n", 2);
            assertThat(run(commandAndOutput[0].replace("python3", python)))
                    .as(commandAndOutput[0])
                    .matches(withWildcards(commandAndOutput[1]));
        }
    }

    @Test
    void theBrokerAcceptsEveryPythonListing() throws Exception {
        List<String> listings;
        try (Stream<Path> features = Files.list(home.resolve("docs/broker"))) {
            listings = Stream.concat(Stream.of(home.resolve("README.md")), features.sorted())
                    .flatMap(file -> Page.read(file).listings("python").stream())
                    .toList();
        }
        assertThat(listings).isNotEmpty();

        // A refused publish closes the channel, which shows at the next call that waits for an answer.
        String script = "import pika\nbody = b'a'\nconnection = pika.BlockingConnection(pika.URLParameters('%s'))\n"
                        .formatted(amqpUri)
                + listings.stream()
                        .map(listing -> "channel = connection.channel()\n" + listing + "channel.basic_qos()\n")
                        .collect(joining());
        Files.writeString(home.resolve("listings.py"), script);
        assertThat(run(python() + " listings.py")).isEmpty();
    }

    /** The module {@code examples} compiles and runs these sources. */
    @ParameterizedTest
    @CsvSource({
        "README.md, src/test/java/dev/waypost/examples/bus/ReadmeTest.java",
        "docs/start/bus.md, src/main/java/dev/waypost/examples/FirstBus.java"
    })
    void everyJavaListingIsPartOfAnExample(String page, String source) {
        assertThat(Page.read(home.resolve(page)).listings("java"))
                .isNotEmpty()
                .allSatisfy(listing ->
                        assertThat(Path.of("../examples", source)).content().containsIgnoringWhitespaces(listing));
    }

    @Test
    void theBussCommandsRunOnceTheDatabasesDriverIsInLib() throws Exception {
        Files.copy(
                Path.of(org.h2.Driver.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI()),
                home.resolve("lib/h2.jar"));
        String main = "\"$JAVA_HOME/bin/java\" -cp 'lib/*' dev.waypost.bus.Main ";
        String database = " --database \"jdbc:h2:mem:shop;INIT=runscript from 'tables.sql'\"";

        run(main + "schema --dialect h2 > tables.sql");
        assertThat(run(main + "topics --move orders --to east-1" + database)).isEqualTo("orders\teast-1\n");

        Path log = home.resolve("relay.log");
        Process relay = start("exec " + main + "relay --broker " + amqpUri + database, log);
        try {
            await().atMost(TIMEOUT_SECONDS, SECONDS)
                    .untilAsserted(
                            () -> assertThat(log).content().contains("is connected to Waypost", "relay is watching"));
        } finally {
            relay.destroyForcibly().waitFor();
        }
    }

    /** In the manual, "…" stands for a word that differs between runs, as do the widths of columns. */
    private static String withWildcards(String output) {
        return Pattern.quote(output).replace("…", "\\E\\S+\\Q").replaceAll(" +", "\\\\E +\\\\Q");
    }

    private static String python() throws Exception {
        String found = run(
                "for p in python3 /usr/bin/python3; do $p -c 'import pika' 2>/dev/null && echo $p && break; done; true");
        if (found.isEmpty()) {
            String problem = "neither python3 nor /usr/bin/python3 has pika: install python3-pika";
            assertThat(System.getenv("CI")).withFailMessage(problem).isNotEqualTo("true");
            System.err.println("Skipping, because " + problem);
            abort(problem);
        }
        return found.strip();
    }

    /** Returns what a terminal would show. */
    private static String run(String command) throws IOException, InterruptedException {
        Path output = Files.createTempFile(home, "output", null);
        Process process = start(command, output);
        try {
            boolean succeeded = process.waitFor(TIMEOUT_SECONDS, SECONDS) && process.exitValue() == 0;
            String printed = Files.readString(output);
            assertThat(succeeded)
                    .as("%s succeeds, after printing:%n%s", command, printed)
                    .isTrue();
            return printed;
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    private static Process start(String command, Path output) throws IOException {
        var shell = new ProcessBuilder("sh", "-c", command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        shell.environment().keySet().removeIf(name -> name.startsWith("WAYPOST_"));
        shell.environment().putAll(variables);
        return shell.start();
    }
}
