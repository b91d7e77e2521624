package dev.waypost.bus.test.spring;

import dev.waypost.Waypost;
import dev.waypost.bus.Bus;
import dev.waypost.bus.test.TestBus;
import dev.waypost.spring.BusCustomizer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/** It is no {@code @Configuration}, so that no component scan finds it. */
final class TestBusConfiguration {
    @Bean
    TestBus waypostTestBus() {
        return TestBus.start(TransactionMessages::ofThisThread);
    }

    /** Keeps the starter from running a broker of its own. */
    @Bean(destroyMethod = "")
    @Primary
    Waypost waypostTestBroker(TestBus testBus) {
        return testBus.broker();
    }

    @Bean
    BusCustomizer waypostTestBusCustomizer(TestBus testBus) {
        return testBus::configure;
    }

    @Bean
    SmartInitializingSingleton waypostTestBusWatch(TestBus testBus, ObjectProvider<Bus> buses) {
        // A bus that the test has replaced with a mock has no monitor.
        return () -> buses.stream().filter(bus -> bus.monitor() != null).forEach(testBus::watch);
    }
}
