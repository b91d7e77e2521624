package dev.waypost.examples.bus;

import dev.waypost.Waypost;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts an example's Spring Boot applications on one broker, and stops them again. */
final class Services implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Deque<ConfigurableApplicationContext> running = new ArrayDeque<>();
    private String broker;

    @EnableAutoConfiguration
    static class Application {}

    /** With no address among the arguments, the first service runs the broker embedded, and the others join it. */
    Services(String[] arguments) {
        broker = arguments.length > 0 ? arguments[0] : "";
    }

    /** Services of one name are instances of one application, and share its database. */
    <T> T start(String name, Class<T> service) {
        var context = new SpringApplicationBuilder(Application.class, service)
                .bannerMode(Banner.Mode.OFF)
                .properties(
                        "spring.application.name=" + name,
                        "spring.datasource.url=jdbc:h2:mem:" + name,
                        "waypost.bus.broker=" + broker,
                        "waypost.bus.embedded.enabled=true",
                        "waypost.bus.prefix=example")
                .run();
        running.push(context);
        context.getBeanProvider(Waypost.class)
                .ifAvailable(embedded -> broker = embedded.amqpUri().toString());
        return context.getBean(service);
    }

    static void await(BooleanSupplier done) throws InterruptedException {
        var deadline = Instant.now().plus(TIMEOUT);
        while (!done.getAsBoolean()) {
            if (Instant.now().isAfter(deadline)) {
                throw new IllegalStateException(
                        "Still waiting after " + TIMEOUT.toSeconds() + " s. Is the broker running?");
            }
            Thread.sleep(20);
        }
    }

    @Override
    public void close() {
        running.forEach(ConfigurableApplicationContext::close);
    }
}
