package dev.waypost.spring.autoconfigure;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Initiator;
import dev.waypost.spring.TwoPhasePublisher;
import dev.waypost.spring.internal.transaction.TransactionTracker;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.util.StringUtils;

/** Gives the application a {@link Bus}, and subscribes its handlers. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "waypost.bus.enabled", matchIfMissing = true)
@EnableConfigurationProperties(BusProperties.class)
@Import({
    NamedBusRegistrar.class,
    EmbeddedBrokerConfiguration.class,
    MapperConfiguration.Jackson3.class,
    MapperConfiguration.Jackson2.class,
    TelemetryConfiguration.Metrics.class,
    TelemetryConfiguration.Tracing.class,
    HealthConfiguration.Boot3.class,
    HealthConfiguration.Boot4.class,
    BusEndpoint.Registration.class,
    PageConfiguration.class
})
public final class WaypostAutoConfiguration {
    WaypostAutoConfiguration() {}

    @Bean
    static TransactionTracker waypostTransactionTracker() {
        return new TransactionTracker();
    }

    @Bean
    @DependsOnDatabaseInitialization
    BusRegistry waypostBuses(
            BusProperties properties, ConfigurableApplicationContext context, TransactionTracker tracker) {
        return new BusRegistry(properties, context, tracker);
    }

    @Bean
    Bus waypostBus(BusRegistry buses) {
        return buses.create(BusRegistry.MAIN);
    }

    /** Lazy, since it keeps a connection, which only an application that injects it should pay for. */
    @Bean
    @Lazy
    Initiator waypostInitiator(Bus bus) {
        return bus.initiator();
    }

    @Bean
    BusLifecycle waypostLifecycle(BusRegistry buses) {
        return new BusLifecycle(buses);
    }

    @Bean
    TwoPhasePublisher waypostTwoPhasePublisher(Bus bus) {
        return new TwoPhasePublisher(bus);
    }

    /** An empty value is how a placeholder says "not set", and a properties file keeps spaces at a line's end. */
    static Optional<String> nonBlank(@Nullable String property) {
        return Optional.ofNullable(property).map(String::strip).filter(StringUtils::hasLength);
    }
}
