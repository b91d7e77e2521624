package dev.waypost.spring.autoconfigure;

import dev.waypost.bus.json.Jackson2Serializer;
import dev.waypost.bus.json.Jackson3Serializer;
import dev.waypost.bus.json.Serializer;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;

/** Offers the application's own Jackson mapper, so that its modules and naming apply to payloads too. */
final class MapperConfiguration {
    private MapperConfiguration() {}

    interface ApplicationMapper {
        Optional<Serializer> serializer();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(tools.jackson.databind.json.JsonMapper.class)
    static final class Jackson3 {
        @Bean
        @Order(1)
        ApplicationMapper waypostJackson3(ObjectProvider<tools.jackson.databind.json.JsonMapper> mapper) {
            return () -> Optional.ofNullable(mapper.getIfUnique()).map(Jackson3Serializer::tolerant);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(com.fasterxml.jackson.databind.ObjectMapper.class)
    static final class Jackson2 {
        @Bean
        @Order(2)
        ApplicationMapper waypostJackson2(ObjectProvider<com.fasterxml.jackson.databind.ObjectMapper> mapper) {
            return () -> Optional.ofNullable(mapper.getIfUnique()).map(Jackson2Serializer::tolerant);
        }
    }
}
