package dev.waypost.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waypost.Waypost;
import dev.waypost.bus.Bus;
import dev.waypost.bus.Message;
import dev.waypost.bus.telemetry.BusMetrics;
import dev.waypost.spring.autoconfigure.WaypostAutoConfiguration;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class SpringZonesTest {
    @TempDir
    Path folder;

    private Waypost east;
    private Waypost west;

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(WaypostAutoConfiguration.class))
            .withPropertyValues("waypost.bus.database.enabled=false");

    static class Reader {
        final List<String> received = new CopyOnWriteArrayList<>();

        @Subscribe(topic = "news", group = "reader")
        void read(String text) {
            received.add(text);
        }
    }

    @BeforeEach
    void startBrokers() {
        east = start("east");
        west = start("west");
    }

    private Waypost start(String name) {
        return Waypost.builder()
                .dataDirectory(folder.resolve(name))
                .minFreeDisk(0)
                .amqpPort(0)
                .start();
    }

    @AfterEach
    void stopBrokers() {
        east.close();
        west.close();
    }

    @Test
    void propertiesListTheGroupsAndAllowFailingOver() {
        runner.withBean(Reader.class)
                .withPropertyValues(
                        "waypost.bus.zone=east",
                        "waypost.bus.fail-over=true",
                        "waypost.bus.keyed-groups=east-1",
                        "waypost.bus.broker-groups.east-1.zone=east",
                        "waypost.bus.broker-groups.east-1.broker=" + east.amqpUri(),
                        "waypost.bus.broker-groups.west-1.zone=west",
                        "waypost.bus.broker-groups.west-1.broker=" + west.amqpUri())
                .run(context -> {
                    assertThat(context).doesNotHaveBean(Waypost.class);
                    var bus = context.getBean(Bus.class);
                    var meters = new SimpleMeterRegistry();
                    context.getBean(BusMetrics.class).bindTo(meters);

                    east.close();
                    TestApplications.soon()
                            .until(() -> meters.get("waypost.bus.broker.groups")
                                            .tag("state", "down")
                                            .gauge()
                                            .value()
                                    == 1);
                    bus.publish("news", "crossed");

                    TestApplications.soon()
                            .until(() -> context.getBean(Reader.class).received.contains("crossed"));
                    assertThatThrownBy(() -> bus.publish(Message.of("news", "m").key("k")))
                            .hasMessageContaining("east-1 is down");
                });
    }

    @Test
    void aFileListsThemWhileTheApplicationRuns() throws IOException {
        var file = Files.writeString(folder.resolve("groups"), "east-1 east " + east.amqpUri() + "\n");
        var listed = runner.withPropertyValues("waypost.bus.broker-groups-file=" + file);

        listed.run(context -> {
            Files.writeString(file, "west-1 west " + west.amqpUri(), StandardOpenOption.APPEND);
            TestApplications.soon()
                    .untilAsserted(() -> assertThat(
                                    context.getBean(Bus.class).monitor().brokerGroups())
                            .extracting("name", "broker.connected")
                            .containsExactly(tuple("east-1", true), tuple("west-1", true)));
        });
        listed.withPropertyValues("waypost.bus.broker=" + east.amqpUri())
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("Set only one of"));
    }
}
