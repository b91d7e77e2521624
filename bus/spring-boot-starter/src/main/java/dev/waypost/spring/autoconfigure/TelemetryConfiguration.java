package dev.waypost.spring.autoconfigure;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Interceptor;
import dev.waypost.bus.telemetry.BusMetrics;
import dev.waypost.bus.telemetry.BusTracing;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.opentelemetry.api.OpenTelemetry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Meters and spans, for an application that has their libraries. */
final class TelemetryConfiguration {
    private TelemetryConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class Metrics {
        @Bean
        BusMetrics waypostMetrics(Bus bus, BusRegistry buses) {
            // A registry wants the same tags on all meters of a name.
            return new BusMetrics(bus, buses.named().isEmpty() ? Tags.empty() : Tags.of("bus", "main"));
        }

        @Bean
        MeterBinder waypostNamedBusMetrics(BusRegistry buses) {
            var named = buses.named();
            return registry ->
                    named.forEach(it -> new BusMetrics(it.bus(), Tags.of("bus", it.name())).bindTo(registry));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(OpenTelemetry.class)
    static final class Tracing {
        /** Outermost, so that the application's interceptors run inside the spans. */
        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        Interceptor waypostTracing(ObjectProvider<OpenTelemetry> openTelemetry) {
            return new BusTracing(openTelemetry.getIfAvailable(OpenTelemetry::noop));
        }
    }
}
