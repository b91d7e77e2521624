package dev.waypost.spring.autoconfigure;

import dev.waypost.bus.BusException;
import dev.waypost.spring.internal.page.PageRoutes;
import java.util.HashSet;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.support.RequestDataValueProcessor;

/** Serves the page through Spring MVC, and so behind the application's filters and interceptors. */
@Configuration(proxyBeanMethods = false)
@Conditional(PageConfiguration.AnyPageEnabled.class)
final class PageConfiguration {
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RouterFunction.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static final class Mvc {
        @Bean
        RouterFunction<ServerResponse> waypostPage(BusRegistry buses, ObjectProvider<RequestDataValueProcessor> forms) {
            var paths = new HashSet<String>();
            var routes = RouterFunctions.route();
            for (var configured : buses.all()) {
                var page = configured.properties().page();
                if (page.enabled()) {
                    if (!paths.add(page.path().strip())) {
                        throw new BusException(
                                "Two buses have their page at " + page.path() + ". Give each a page.path");
                    }
                    routes.add(new PageRoutes(configured.bus().monitor(), forms.getIfUnique())
                            .at(page.path().strip()));
                }
            }
            return paths.isEmpty() ? request -> Optional.empty() : routes.build();
        }
    }

    static final class AnyPageEnabled implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            var environment = context.getEnvironment();
            return environment.getProperty("waypost.bus.page.enabled", boolean.class, false)
                    || NamedBusRegistrar.bind(environment).values().stream()
                            .anyMatch(bus -> bus.page().enabled());
        }
    }

    @Bean
    @ConditionalOnMissingBean(name = "waypostPage")
    SmartInitializingSingleton waypostPageWarning() {
        return () -> LoggerFactory.getLogger(PageConfiguration.class)
                .warn("waypost.bus.page.enabled is set, but there is no page: it needs a running Spring MVC");
    }
}
