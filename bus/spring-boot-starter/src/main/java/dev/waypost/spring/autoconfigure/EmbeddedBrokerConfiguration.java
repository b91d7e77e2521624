package dev.waypost.spring.autoconfigure;

import static dev.waypost.spring.autoconfigure.WaypostAutoConfiguration.nonBlank;

import dev.waypost.Waypost;
import dev.waypost.WaypostException;
import dev.waypost.bus.BusException;
import dev.waypost.spring.internal.transaction.TransactionTracker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.FileSystemUtils;

/**
 * Runs a broker in the application when none is configured, but only in a test or on request: in production, a
 * forgotten property would keep every message from the other services. The application's own {@link Waypost} bean
 * replaces this broker.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Waypost.class)
@Conditional(EmbeddedBrokerConfiguration.NoBrokerConfigured.class)
final class EmbeddedBrokerConfiguration {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedBrokerConfiguration.class);

    /** The outbox deletes what the broker has confirmed, so the broker's data must last as long as the database's. */
    @Bean
    @ConditionalOnMissingBean(Waypost.class)
    @Conditional(EmbeddingEnabled.class)
    DataFolder waypostDataFolder(BusProperties properties, ListableBeanFactory beans, TransactionTracker tracker)
            throws IOException, SQLException {
        var database = new DatabaseConfigurer("waypost.bus", properties.database(), beans, tracker);
        var named = nonBlank(properties.embedded().dataDirectory());
        return named.isEmpty() && database.isInMemory()
                ? new DataFolder(Files.createTempDirectory("waypost-"), true)
                : new DataFolder(Path.of(named.orElse("waypost-data")).toAbsolutePath(), false);
    }

    @Bean
    @ConditionalOnMissingBean
    @Conditional(EmbeddingEnabled.class)
    Waypost waypostBroker(BusProperties properties, DataFolder folder) {
        try {
            var broker = Waypost.builder()
                    .dataDirectory(folder.path())
                    .amqpPort(properties.embedded().port())
                    .start();
            LOG.warn(
                    "waypost.bus.broker is not set, so an embedded broker runs on {}, with its data in {}{}",
                    broker.amqpUri(),
                    folder.path(),
                    folder.temporary() ? " until the application stops" : "");
            return broker;
        } catch (WaypostException e) {
            throw new BusException(
                    "waypost.bus.broker is not set, and a broker cannot start with waypost.bus.embedded.*", e);
        }
    }

    @Bean
    @Nullable
    EmbeddedAddress waypostEmbeddedAddress(ObjectProvider<Waypost> brokers) {
        var broker = brokers.getIfAvailable();
        return broker == null ? null : new EmbeddedAddress(broker.amqpUri());
    }

    record DataFolder(Path path, boolean temporary) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            if (temporary) {
                FileSystemUtils.deleteRecursively(path);
            }
        }
    }

    /** A test is recognised by the call stack, since a test library may be on an application's class path too. */
    static final class EmbeddingEnabled implements Condition {
        private static final List<String> TEST_RUNNERS =
                List.of("org.junit.", "org.testng.", "org.springframework.test.", "org.springframework.boot.test.");

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Binder.get(context.getEnvironment())
                    .bind("waypost.bus.embedded.enabled", Boolean.class)
                    .orElseGet(() -> StackWalker.getInstance()
                            .walk(frames -> frames.anyMatch(
                                    frame -> TEST_RUNNERS.stream().anyMatch(frame.getClassName()::startsWith))));
        }
    }

    static final class NoBrokerConfigured implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return !BrokerConfigurer.areConfigured(context.getEnvironment(), "waypost.bus");
        }
    }
}
