package dev.waypost.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.waypost.Waypost;
import dev.waypost.bus.AckMode;
import dev.waypost.bus.Bus;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.fixture.ReservedPorts;
import dev.waypost.bus.json.Serializer;
import dev.waypost.spring.autoconfigure.WaypostAutoConfiguration;
import jakarta.validation.Valid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Profile;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.servlet.function.RouterFunction;

/** Mistakes stop the start and name their cause. */
class ConfigurationTest {
    private final ApplicationContextRunner unconfigured =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(WaypostAutoConfiguration.class));
    private ApplicationContextRunner runner;

    @BeforeEach
    void pointAtNoBroker() throws IOException {
        runner = unconfigured.withPropertyValues("waypost.bus.broker=amqp://127.0.0.1:" + ReservedPorts.take());
    }

    static class NoGroup {
        @Subscribe(topic = "t")
        void handle() {}
    }

    static class TwoPayloads {
        @Subscribe(topic = "t", group = "g")
        void handle(String one, Long two) {}
    }

    static class MismatchedDelivery {
        @Subscribe(topic = "t", group = "g")
        void handle(String one, Delivery<Long> two) {}
    }

    static class Asynchronous {
        @Subscribe(topic = "t", group = "g")
        CompletableFuture<String> handle() {
            return new CompletableFuture<>();
        }
    }

    static class CannotAck {
        @Subscribe(topic = "t", group = "g", ackMode = AckMode.MANUAL)
        void handle(String payload) {}
    }

    static class Overlapping {
        @Subscribe(topic = "t.*", group = "g")
        void handle() {}

        @Subscribe(topic = "t.a", group = "g")
        void handle(String payload) {}
    }

    static class SharedKeys {
        @Subscribe(topic = "paid", businessKey = "orderId")
        void handle() {}

        @Subscribe(topic = "shipped", businessKey = "orderId")
        void handle(String payload) {}
    }

    static class PeriodAlone {
        @Subscribe(topic = "t", group = "g", ratePeriod = "1m")
        void handle() {}
    }

    static class RetriesWithoutAcks {
        @Subscribe(topic = "t", group = "g", ackMode = AckMode.NONE, attempts = "3")
        void handle() {}
    }

    static class OnlyInAProfile {
        @Profile("worker")
        @Subscribe(topic = "t", group = "g")
        void handle() {}
    }

    static class HeaderParameter {
        @Subscribe(topic = "t", group = "g")
        void handle(@RequestHeader String tenant) {}
    }

    static class ValidDelivery {
        @Subscribe(topic = "t", group = "g")
        void handle(Delivery<@Valid Object> delivery) {}
    }

    static class UnknownBus {
        @Subscribe(topic = "t", group = "g", bus = "audit")
        void handle() {}
    }

    static class OwnTransaction {
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        @Subscribe(topic = "t", group = "g")
        void handle() {}
    }

    @Transactional(readOnly = true)
    static class ReadOnly {
        @Subscribe(topic = "t", group = "g")
        void handle() {}
    }

    static class CommitsAfterAnException {
        @jakarta.transaction.Transactional(dontRollbackOn = IOException.class)
        @Subscribe(topic = "t", group = "g")
        void handle() {}
    }

    static class OtherManager {
        @Transactional("other")
        @Subscribe(topic = "t", group = "g")
        void handle() {}
    }

    static class FromProperties {
        @Subscribe(
                topic = "${topic:t}",
                group = "g",
                concurrency = "${concurrency:}",
                firstWait = "${wait:}",
                businessKey = "${key:}")
        void handle() {}
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments(NoGroup.class, "", "It has no group"),
                arguments(PeriodAlone.class, "", "but no rateLimit"),
                arguments(RetriesWithoutAcks.class, "", "nothing is retried"),
                arguments(OnlyInAProfile.class, "", "@Profile does not work on a handler"),
                arguments(HeaderParameter.class, "", "@RequestHeader does not work on a handler"),
                arguments(ValidDelivery.class, "", "A Delivery is not validated"),
                arguments(UnknownBus.class, "", "There is no bus 'audit'"),
                arguments(OwnTransaction.class, "", "has a propagation"),
                arguments(ReadOnly.class, "", "is readOnly"),
                arguments(CommitsAfterAnException.class, "", "has noRollbackFor"),
                arguments(OtherManager.class, "", "another transaction manager"),
                arguments(FromProperties.class, "waypost.bus.database.enabled=false,key=id", "need a database"),
                arguments(TwoPayloads.class, "", "It has two payloads"),
                arguments(MismatchedDelivery.class, "", "does not fit"),
                arguments(Asynchronous.class, "", "It is asynchronous"),
                arguments(CannotAck.class, "", "needs a Delivery"),
                arguments(Overlapping.class, "", "Give each a group of its own"),
                arguments(FromProperties.class, "topic=${absent}", "'absent'"),
                arguments(SharedKeys.class, "spring.application.name=shop", "would share its business keys"),
                arguments(FromProperties.class, "topic=orders*", "must stand alone"),
                arguments(FromProperties.class, "concurrency=many", "concurrency must be a whole number, not 'many'"),
                arguments(FromProperties.class, "concurrency=0", "must be 1 to 1000"),
                arguments(FromProperties.class, "wait=soon", "firstWait must be a time"),
                arguments(FromProperties.class, "key=a +", "businessKey must be an expression"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("mistakes")
    void aFaultyHandlerIsNamed(Class<?> bean, String property, String cause) {
        var pool = h2("mistakes");
        runner.withBean(bean)
                .withBean(DataSource.class, () -> pool)
                .withBean("own", PlatformTransactionManager.class, () -> new DataSourceTransactionManager(pool))
                .withBean(
                        "other", PlatformTransactionManager.class, () -> new DataSourceTransactionManager(h2("other")))
                .withPropertyValues("waypost.bus.database.transaction-manager=own")
                .withPropertyValues(property.split(",", -1))
                .run(context -> assertThat(context)
                        .getFailure()
                        .cause()
                        .hasMessageContainingAll("@Subscribe on " + bean.getSimpleName() + ".handle", cause));
    }

    @Test
    void aMisspeltPropertyIsNamed() {
        runner.withPropertyValues("waypost.bus.prefx=test")
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("waypost.bus.prefx"));
    }

    @Test
    void withNoBrokerAndNoneToEmbedItSaysWhatToSet() {
        unconfigured
                .withClassLoader(new FilteredClassLoader(Waypost.class))
                .run(context ->
                        assertThat(context).getFailure().rootCause().hasMessageContaining("Set waypost.bus.broker"));
    }

    @Test
    void outsideATestABrokerIsEmbeddedOnlyOnRequest(@TempDir Path data) {
        // Neither JUnit nor Boot's runner may be among the callers.
        Function<String, Void> start = property -> CompletableFuture.<Void>supplyAsync(
                        () -> {
                            TestApplications.with()
                                    .properties("waypost.bus.embedded.data-directory=" + data, property)
                                    .run()
                                    .close();
                            return null;
                        },
                        work -> new Thread(work).start())
                .join();

        assertThatThrownBy(() -> start.apply("logging.level.root=off"))
                .hasStackTraceContaining("waypost.bus.embedded.enabled=true");
        assertThat(data).isEmptyDirectory();

        assertThat(start.apply("waypost.bus.embedded.enabled=true")).isNull();
        assertThat(data).isNotEmptyDirectory();
    }

    @Test
    void withNoDataSourcePublishingHasToBeAskedFor() {
        runner.run(
                context -> assertThatThrownBy(() -> context.getBean(Bus.class).publish("t", ""))
                        .hasMessageContaining("waypost.bus.database.enabled=false"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"waypost.buses.audit.prefx", "waypost.buses.audit.prefix", "waypost.buses.audit.cap.version"})
    void aNamedBusRefusesWhatItWouldIgnore(String property) {
        runner.withPropertyValues(property + "=x")
                .run(context ->
                        assertThat(context).getFailure().hasStackTraceContaining(property.replace(".version", "")));
    }

    @Test
    void itNeverGuessesBetweenDatabases() {
        var two = runner.withBean("one", DataSource.class, () -> h2("one"))
                .withBean("two", DataSource.class, () -> h2("two"));

        two.run(context ->
                assertThat(context).getFailure().rootCause().hasMessageContaining("waypost.bus.database.data-source"));
        two.withPropertyValues("waypost.bus.database.data-source=two", "waypost.bus.database.table-prefix=bus_")
                .run(context -> {
                    context.getBean(Bus.class).publish("t", "");
                    assertThat(new JdbcTemplate(h2("two"))
                                    .queryForObject("select count(*) from bus_outbox", Long.class))
                            .isOne();
                });
    }

    @Test
    void aTransactionManagerOfAnotherDatabaseStopsTheStart() {
        runner.withBean(DataSource.class, () -> h2("ours"))
                .withBean(PlatformTransactionManager.class, () -> new DataSourceTransactionManager(h2("theirs")))
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContaining("does not run JDBC transactions on the bus's database"));
    }

    @Test
    void beansReplaceTheSerializerAndAdjustTheBuilder() {
        runner.withBean(DataSource.class, () -> h2("custom"))
                .withBean(Serializer.class, Serializer::pascalCaseJson)
                .withBean(BusCustomizer.class, () -> builder -> builder.maxPayloadBytes(20))
                .run(context -> {
                    var bus = context.getBean(Bus.class);
                    bus.publish("t", new StartAndStopTest.Order(1));
                    assertThat(bus.monitor().waiting(1)).extracting("payload").containsExactly("{\"OrderId\":1}");
                    assertThatThrownBy(() -> bus.publish("t", "x".repeat(21))).hasMessageContaining("20");
                });
    }

    @Test
    void thePageIsOffByDefaultAndTheBusCanBe() {
        new WebApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(WaypostAutoConfiguration.class))
                .withBean(DataSource.class, () -> h2("web"))
                .run(context -> assertThat(context).hasSingleBean(Bus.class).doesNotHaveBean(RouterFunction.class));
        runner.withPropertyValues("waypost.bus.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(Bus.class));
    }

    @Test
    void editorsFindThePropertiesWithTheirDescriptions() throws IOException {
        var metadata = new StringBuilder();
        for (var file : new PathMatchingResourcePatternResolver()
                .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
            metadata.append(file.getContentAsString(UTF_8));
        }

        assertThat(Stream.of(
                        "waypost.bus.database.inbox-retention",
                        "How long a duplicate is recognised.",
                        "management.health.waypost.enabled"))
                .allMatch(text -> metadata.indexOf(text) >= 0);
    }

    private static DataSource h2(String name) {
        return new DriverManagerDataSource("jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1");
    }
}
