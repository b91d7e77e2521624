package dev.waypost.spring.autoconfigure;

import static dev.waypost.spring.autoconfigure.WaypostAutoConfiguration.nonBlank;

import dev.waypost.bus.BusBuilder;
import dev.waypost.bus.BusException;
import dev.waypost.bus.zone.BrokerGroup;
import dev.waypost.bus.zone.GroupFile;
import java.net.URI;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Applies the properties for brokers, logins and zones to a bus's builder. */
record BrokerConfigurer(BusProperties properties, BeanFactory beans) {
    /** Whether the properties give brokers in any of the three ways. */
    static boolean areConfigured(Environment environment, String path) {
        var binder = Binder.get(environment);
        return !binder.bind(path + ".broker", Bindable.listOf(String.class))
                        .orElseGet(List::of)
                        .isEmpty()
                || binder.bind(path + ".broker-groups", Bindable.mapOf(String.class, Object.class))
                        .isBound()
                || !binder.bind(path + ".broker-groups-file", String.class)
                        .orElseGet(() -> "")
                        .isBlank();
    }

    void configure(BusBuilder builder) {
        configureAddresses(builder);
        nonBlank(properties.zone()).ifPresent(builder::zone);
        builder.failOver(properties.failOver()).ownZoneOnly(properties.ownZoneOnly());
        if (!properties.keyedGroups().isEmpty()) {
            builder.keyedGroups(
                    properties.keyedGroups().stream().map(String::strip).toArray(String[]::new));
        }
        builder.connectionSettings(factory -> {
            nonBlank(properties.username()).ifPresent(factory::setUsername);
            Optional.ofNullable(properties.password())
                    .filter(StringUtils::hasLength)
                    .ifPresent(factory::setPassword);
        });
    }

    private void configureAddresses(BusBuilder builder) {
        var file = nonBlank(properties.brokerGroupsFile());
        var groups = properties.brokerGroups();
        if (Collections.frequency(List.of(properties.broker().isEmpty(), groups.isEmpty(), file.isEmpty()), false)
                > 1) {
            throw new BusException("Set only one of waypost.bus.broker, broker-groups and broker-groups-file");
        }
        if (file.isPresent()) {
            builder.brokerGroups(new GroupFile(Path.of(file.get())));
        } else if (!groups.isEmpty()) {
            builder.brokerGroups(groups.entrySet().stream()
                    .map(it -> group(it.getKey(), it.getValue()))
                    .toArray(BrokerGroup[]::new));
        } else if (!properties.broker().isEmpty()) {
            builder.broker(properties.broker().toArray(URI[]::new));
        } else {
            builder.broker(embedded());
        }
    }

    private static BrokerGroup group(String name, BusProperties.Group group) {
        return new BrokerGroup(name, group.zone().strip(), group.broker(), group.draining());
    }

    private URI embedded() {
        var embedded = beans.getBeanProvider(EmbeddedAddress.class).getIfAvailable();
        if (embedded == null) {
            throw new BusException("The bus has no broker. Set waypost.bus.broker to an address such as"
                    + " amqp://localhost, or run one embedded with dev.waypost:waypost-broker and"
                    + " waypost.bus.embedded.enabled=true");
        }
        return embedded.uri();
    }
}
