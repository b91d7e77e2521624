package dev.waypost.spring.autoconfigure;

import static dev.waypost.spring.autoconfigure.WaypostAutoConfiguration.nonBlank;
import static java.util.Objects.requireNonNull;

import dev.waypost.bus.Binding;
import dev.waypost.bus.Bus;
import dev.waypost.bus.BusBuilder;
import dev.waypost.bus.BusException;
import dev.waypost.bus.Cap;
import dev.waypost.bus.CloudEvents;
import dev.waypost.bus.Interceptor;
import dev.waypost.bus.Retry;
import dev.waypost.bus.json.Serializer;
import dev.waypost.spring.BusCustomizer;
import dev.waypost.spring.internal.subscription.HandlerScanner;
import dev.waypost.spring.internal.transaction.TransactionTracker;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.system.JavaVersion;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/** Creates and holds the application's buses: the main one, and one for each of {@code waypost.buses}. */
final class BusRegistry {
    static final String MAIN = "";

    private final ConfigurableApplicationContext context;
    private final TransactionTracker tracker;
    private final BusProperties main;
    private final Map<String, BusProperties> settings;
    private final Map<String, ConfiguredBus> created = new ConcurrentSkipListMap<>();

    record ConfiguredBus(String name, Bus bus, BusProperties properties, DatabaseConfigurer database) {}

    BusRegistry(BusProperties main, ConfigurableApplicationContext context, TransactionTracker tracker) {
        this.context = context;
        this.tracker = tracker;
        this.main = main;
        this.settings = new TreeMap<>(NamedBusRegistrar.bind(context.getEnvironment()));
        settings.put(MAIN, main);
    }

    /** The factory method of the buses' beans. */
    Bus create(String name) {
        var properties = requireNonNull(settings.get(name));
        String path = name.equals(MAIN) ? "waypost.bus" : NamedBusRegistrar.PREFIX + "." + name;
        var environment = context.getEnvironment();
        var builder = Bus.builder().onDead(context::publishEvent);
        nonBlank(environment.getProperty("spring.application.name"))
                .ifPresent(application -> builder.name(name.equals(MAIN) ? application : application + "/" + name));
        boolean sharesBroker = !name.equals(MAIN) && !BrokerConfigurer.areConfigured(environment, path);
        new BrokerConfigurer(sharesBroker ? main : properties, context).configure(builder);
        configureWireFormat(builder, sharesBroker ? main : properties, context);
        var database = new DatabaseConfigurer(path, properties.database(), context, tracker);
        database.configure(builder);
        cloudEvents(path, properties.cloudEvents()).ifPresent(builder::cloudEvents);
        properties.require().forEach(builder::require);
        builder.maxPayloadBytes((int) Math.min(properties.maxPayloadSize().toBytes(), Integer.MAX_VALUE))
                .deliveryTimeout(properties.deliveryTimeout())
                .handlerTimeout(properties.handlerTimeout())
                .shutdownTimeout(properties.shutdownTimeout());
        if (environment.getProperty("spring.threads.virtual.enabled", boolean.class, false)
                && JavaVersion.getJavaVersion().isEqualOrNewerThan(JavaVersion.TWENTY_ONE)) {
            builder.handlerThreads(new VirtualThreadTaskExecutor().getVirtualThreadFactory());
        }
        context.getBeanProvider(Interceptor.class).orderedStream().forEach(builder::interceptor);
        context.getBeanProvider(BusCustomizer.class)
                .orderedStream()
                .filter(it -> it.appliesTo(name))
                .forEach(it -> it.customize(builder));
        var bus = builder.build();
        created.put(name, new ConfiguredBus(name, bus, properties, database));
        return bus;
    }

    /** The main one first. A bus whose bean a test has replaced with a mock is left out. */
    List<ConfiguredBus> all() {
        Stream.of(context.getBeanNamesForType(Bus.class)).forEach(context::getBean);
        return List.copyOf(created.values());
    }

    List<ConfiguredBus> named() {
        return all().stream().filter(it -> !it.name().equals(MAIN)).toList();
    }

    HandlerScanner scannerFor(ConfiguredBus bus) {
        var retry = bus.properties().retry();
        return new HandlerScanner(
                context.getBeanFactory(),
                context.getEnvironment(),
                new Retry(retry.attempts(), retry.firstWait(), retry.multiplier(), retry.longestWait(), retry.jitter()),
                name -> checkKnown(name).equals(bus.name()),
                bus.database().transactions());
    }

    /** Called once the bus has its subscriptions. */
    void unbind(ConfiguredBus configured) {
        String application = context.getEnvironment()
                .getProperty("spring.application.name", "")
                .strip();
        for (var it : configured.properties().unbind()) {
            try {
                if (!it.anyTag().isEmpty() && !it.allTags().isEmpty()) {
                    throw new IllegalArgumentException("It can have any-tag or all-tags, but not both");
                }
                boolean all = !it.allTags().isEmpty();
                configured
                        .bus()
                        .unbind(new Binding(
                                nonBlank(it.group()).orElse(application),
                                it.topic().strip(),
                                all ? it.allTags() : it.anyTag(),
                                all));
            } catch (IllegalArgumentException e) {
                throw new BusException("The property unbind for the topic '" + it.topic() + "'", e);
            }
        }
    }

    private String checkKnown(String name) {
        if (!settings.containsKey(name)) {
            throw new IllegalArgumentException("There is no bus '" + name + "' in " + NamedBusRegistrar.PREFIX);
        }
        return name;
    }

    private static Optional<CloudEvents> cloudEvents(String path, BusProperties.CloudEventsOut out) {
        var source = nonBlank(out.source());
        if (source.isEmpty() && (out.mode() != null || !out.topics().isEmpty())) {
            throw new BusException(path + ".cloud-events needs a source, such as /shop/orders");
        }
        return source.map(it -> new CloudEvents(
                Objects.requireNonNullElse(out.mode(), CloudEvents.Mode.BINARY),
                URI.create(it),
                out.topics().isEmpty() ? List.of("#") : out.topics()));
    }

    /** Sets the names that are used on the broker, and the format of payloads. */
    private static void configureWireFormat(BusBuilder builder, BusProperties properties, BeanFactory beans) {
        nonBlank(properties.prefix()).ifPresent(builder::prefix);
        var cap = properties.cap();
        if (cap.enabled()) {
            builder.cap(new Cap(
                    cap.exchange().strip(),
                    cap.version().strip(),
                    nonBlank(cap.topicPrefix()).orElse(null),
                    nonBlank(cap.groupPrefix()).orElse(null),
                    cap.messageTtl()));
        } else {
            beans.getBeanProvider(MapperConfiguration.ApplicationMapper.class)
                    .orderedStream()
                    .flatMap(mapper -> mapper.serializer().stream())
                    .findFirst()
                    .ifPresent(builder::serializer);
        }
        beans.getBeanProvider(Serializer.class).ifAvailable(builder::serializer);
        beans.getBeanProvider(Serializer.class).orderedStream().forEach(builder::alsoRead);
    }
}
