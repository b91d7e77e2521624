package dev.waypost.spring.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.BusException;
import dev.waypost.bus.Monitor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health indicator, twice: Boot 4 moved its types to other packages. */
final class HealthConfiguration {
    private HealthConfiguration() {}

    record Report(String status, Map<String, Object> details) {
        /** Each named bus has its details under its name, and is part of the status. */
        static Report of(List<BusRegistry.ConfiguredBus> buses) {
            var details = new LinkedHashMap<String, Object>();
            var named = new LinkedHashMap<String, Object>();
            boolean up = true;
            for (var configured : buses) {
                var report = of(configured.bus().monitor());
                up &= report.status().equals("UP");
                if (configured.name().equals(BusRegistry.MAIN)) {
                    details.putAll(report.details());
                } else {
                    named.put(configured.name(), report.details());
                    details.put("buses", named);
                }
            }
            return new Report(up ? "UP" : "DOWN", details);
        }

        /** Waiting and failed messages are the application's to deal with, and do not make it unhealthy. */
        static Report of(Monitor monitor) {
            var broker = monitor.broker();
            var details = new LinkedHashMap<String, Object>();
            var problems = new ArrayList<String>();
            details.put("broker", broker.address());
            var groups = monitor.brokerGroups();
            if (groups.size() > 1) {
                var states = new LinkedHashMap<String, String>();
                groups.forEach(group -> states.put(group.name(), describe(group)));
                details.put("brokerGroups", states);
            }
            if (broker.connected()) {
                monitor.subscriptions().stream()
                        .filter(subscription -> subscription.problem() != null)
                        .forEach(it -> problems.add(it.name() + ": " + it.problem()));
            } else {
                problems.add(requireNonNullElse(broker.problem(), "Not connected"));
            }
            try {
                var backlog = monitor.backlog();
                details.put("waiting", backlog.waiting());
                details.put("stuck", backlog.stuck());
                details.put("oldestSeconds", backlog.oldest().toSeconds());
                details.put("failed", backlog.failed());
                details.put("heldKeys", backlog.heldKeys());
                details.put("warnings", warnings(monitor, backlog));
            } catch (BusException e) {
                problems.add(e.getMessage());
            }
            details.put("problems", problems);
            return new Report(problems.isEmpty() ? "UP" : "DOWN", details);
        }

        /** Cases where messages pile up until a person acts. A restart would not help, so the status stays UP. */
        private static List<String> warnings(Monitor monitor, Monitor.Backlog backlog) {
            var warnings = new ArrayList<String>();
            if (backlog.heldKeys() > 0) {
                warnings.add(backlog.heldKeys() + " key(s) wait for a dead message to be retried or discarded");
            }
            if (backlog.stuck() > 0) {
                warnings.add(backlog.stuck() + " message(s) have no subscriber, or were refused");
            }
            monitor.unhandledBindings().forEach(binding -> warnings.add("No running instance handles " + binding));
            monitor.subscriptions().stream()
                    .filter(Monitor.SubscriptionState::paused)
                    .forEach(it -> warnings.add(it.name() + " is paused"));
            return warnings;
        }

        private static String describe(Monitor.BrokerGroupState group) {
            String problem = group.broker().problem();
            if (!group.broker().connected() || problem != null) {
                return requireNonNullElse(problem, "Not connected");
            }
            return (group.draining() ? "Draining" : "Connected")
                    + (group.missingQueues().isEmpty()
                            ? ""
                            : ", but lacks " + String.join(", ", group.missingQueues()));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator.class)
    @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator("waypost")
    static final class Boot3 {
        @Bean
        @ConditionalOnMissingBean(name = "waypostHealthIndicator")
        org.springframework.boot.actuate.health.HealthIndicator waypostHealthIndicator(BusRegistry buses) {
            var all = buses.all();
            return () -> {
                var report = Report.of(all);
                return org.springframework.boot.actuate.health.Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
    @org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator("waypost")
    static final class Boot4 {
        @Bean
        @ConditionalOnMissingBean(name = "waypostHealthIndicator")
        org.springframework.boot.health.contributor.HealthIndicator waypostHealthIndicator(BusRegistry buses) {
            var all = buses.all();
            return () -> {
                var report = Report.of(all);
                return org.springframework.boot.health.contributor.Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }
}
