package dev.waypost.spring;

import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.waypost.bus.fixture.DatabaseServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.slf4j.LoggerFactory;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Starts real applications, with Boot's auto-configuration but for the parts that a test does not need. */
final class TestApplications {
    /** Each part's classes in Boot 3 and in Boot 4. Boot ignores the exclusion of one that is absent. */
    enum Part {
        DATABASE("autoconfigure.jdbc.DataSourceAutoConfiguration", "jdbc.autoconfigure.DataSourceAutoConfiguration"),
        JPA(
                "autoconfigure.orm.jpa.HibernateJpaAutoConfiguration",
                "autoconfigure.data.jpa.JpaRepositoriesAutoConfiguration",
                "hibernate.autoconfigure.HibernateJpaAutoConfiguration",
                "data.jpa.autoconfigure.DataJpaRepositoriesAutoConfiguration"),
        WEB;

        private final String classes;

        Part(String... classes) {
            this.classes = String.join(",", classes);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Root {}

    private TestApplications() {}

    static SpringApplicationBuilder with(Part... parts) {
        var wanted = Set.of(parts);
        String excluded = Stream.of(Part.values())
                .filter(part -> !wanted.contains(part))
                .flatMap(part -> StringUtils.commaDelimitedListToSet(part.classes).stream())
                .map(name -> "org.springframework.boot." + name)
                .collect(Collectors.joining(","));
        return new SpringApplicationBuilder(Root.class)
                .web(wanted.contains(Part.WEB) ? WebApplicationType.SERVLET : WebApplicationType.NONE)
                .properties("spring.autoconfigure.exclude=" + excluded, "spring.application.name=shop");
    }

    /** With an embedded broker, on an empty PostgreSQL database. */
    static SpringApplicationBuilder onPostgres(Path brokerData, Part... parts) {
        return with(parts)
                .properties(
                        "spring.datasource.url=" + newPostgres(), "waypost.bus.embedded.data-directory=" + brokerData);
    }

    static String newPostgres() {
        try (var database = DatabaseServer.POSTGRESQL.newDatabase()) {
            return database.url();
        }
    }

    /** From the moment that the application has set its logging up. */
    static ApplicationContextInitializer<?> warningsTo(ListAppender<ILoggingEvent> log) {
        return context -> {
            var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("dev.waypost.spring.autoconfigure");
            logger.setLevel(ch.qos.logback.classic.Level.WARN);
            logger.addAppender(log);
            log.start();
        };
    }

    /** The indicator's type differs between Boot 3 and 4. */
    static String health(ApplicationContext context) {
        Object indicator = context.getBean("waypostHealthIndicator");
        var method = ReflectionUtils.findMethod(indicator.getClass(), "health");
        ReflectionUtils.makeAccessible(method);
        return String.valueOf(ReflectionUtils.invokeMethod(method, indicator));
    }

    static ConditionFactory soon() {
        return await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(30));
    }
}
