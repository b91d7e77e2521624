package dev.waypost.examples.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.waypost.Waypost;
import dev.waypost.bus.Bus;
import dev.waypost.bus.Message;
import dev.waypost.bus.Retry;
import dev.waypost.bus.Subscription;
import dev.waypost.bus.telemetry.BusMetrics;
import dev.waypost.junit.WaypostExtension;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Has Prometheus's own tool evaluate the shipped rules and panels on what a running bus serves. */
@ExtendWith(WaypostExtension.class)
class BusAlertsTest {
    private static final Path MONITORING = Path.of("../monitoring").toAbsolutePath();
    private static final ObjectMapper JSON = new ObjectMapper();

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    @TempDir
    Path folder;

    @Test
    void eachTroubleFiresItsAlertAndEveryPanelHasData(Waypost broker) throws Exception {
        var database = new DriverManagerDataSource("jdbc:h2:mem:alerts;DB_CLOSE_DELAY=-1");
        try (var bus =
                Bus.builder().broker(broker.amqpUri()).dataSource(database).build()) {
            new BusMetrics(bus).bindTo(registry);
            bus.subscribe(Subscription.to("orders", String.class)
                    .group("billing")
                    .retry(Retry.NEVER)
                    .handle(it -> {
                        throw new IOException("The bank is down");
                    }));
            bus.start();
            check(scrapeWith("connected 1"), List.of());

            bus.publish(Message.of("orders", "m").key("k"));
            bus.publish("nowhere", "m");
            String failing = scrapeWith("keys_held 1", "outbox_stuck 1", "outbox_waiting 1", "handle_seconds_count");
            check(failing, panels(), "FailedMessages", "KeysHeld", "OutboxStuck");

            bus.monitor().pause("billing");
            broker.close();
            scrapeWith("connected 0");
            bus.publish("orders", "m");
            String cutOff = scrapeWith("outbox_waiting 2");
            check(
                    cutOff,
                    List.of(),
                    "FailedMessages",
                    "KeysHeld",
                    "OutboxStuck",
                    "Disconnected",
                    "OutboxLate",
                    "SubscriptionPaused");

            assertThat(Pattern.compile("waypost_bus_\\w+")
                            .matcher(Files.readString(MONITORING.resolve("bus-alerts.yml")))
                            .results())
                    .allSatisfy(name -> assertThat(cutOff).contains("\n" + name.group() + " "));
        }
    }

    private String scrapeWith(String... samples) {
        return await().atMost(Duration.ofSeconds(60))
                .until(
                        registry::scrape,
                        text -> Stream.of(samples).allMatch(it -> text.contains("\nwaypost_bus_" + it)));
    }

    private static List<String> panels() throws IOException {
        return JSON.readTree(MONITORING.resolve("bus-dashboard.json").toFile()).findValuesAsText("expr").stream()
                .map(query -> query.replace("$job", ".*").replace("$__rate_interval", "5m"))
                .toList();
    }

    /** If the scrape stays as it is for two hours, exactly these alerts fire, and these queries find something. */
    private void check(String scrape, List<String> queries, String... alerts) throws Exception {
        var expectations = new ArrayList<Object>();
        expectations.add(expect(
                "count by (alertname) (ALERTS{alertstate='firing'})",
                Stream.of(alerts).map(name -> "{alertname=\"WaypostBus" + name + "\"}")));
        queries.forEach(query -> expectations.add(expect("group(" + query + ")", Stream.of("{}"))));
        var series = scrape.lines()
                .filter(line -> !line.startsWith("#"))
                .map(BusAlertsTest::lasting)
                .toList();
        var test = Map.of("interval", "1m", "input_series", series, "promql_expr_test", expectations);
        var file = folder.resolve("test.yml");
        JSON.writeValue(
                file.toFile(),
                Map.of(
                        "rule_files",
                        List.of(MONITORING.resolve("bus-alerts.yml").toString()),
                        "tests",
                        List.of(test)));

        var promtool = promtool(file);
        String output = new String(promtool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(promtool.waitFor()).as(output).isZero();
    }

    private static Map<String, Object> expect(String query, Stream<String> labels) {
        return Map.of(
                "expr",
                query,
                "eval_time",
                "2h",
                "exp_samples",
                labels.map(it -> Map.of("labels", it, "value", 1)).toList());
    }

    /** Only the age of a waiting event changes. */
    private static Map<String, String> lasting(String sample) {
        int space = sample.lastIndexOf(' ');
        double value = Double.parseDouble(sample.substring(space + 1));
        int step = sample.startsWith("waypost_bus_outbox_oldest_seconds") && value > 0 ? 60 : 0;
        return Map.of("series", sample.substring(0, space), "values", value + "+" + step + "x120");
    }

    private static Process promtool(Path file) {
        try {
            return new ProcessBuilder("promtool", "test", "rules", file.toString())
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException notInstalled) {
            String problem = "promtool is not installed: install prometheus";
            assertThat(System.getenv("CI")).withFailMessage(problem).isNotEqualTo("true");
            System.err.println("Skipping the bus's alerts, because " + problem);
            return abort(problem);
        }
    }
}
