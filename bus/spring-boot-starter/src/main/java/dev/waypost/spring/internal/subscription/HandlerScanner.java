package dev.waypost.spring.internal.subscription;

import dev.waypost.bus.AckMode;
import dev.waypost.bus.Bus;
import dev.waypost.bus.BusException;
import dev.waypost.bus.Retry;
import dev.waypost.spring.CheckPrepared;
import dev.waypost.spring.Subscribe;
import dev.waypost.spring.internal.transaction.SpringTransactions;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Finds the application's handlers and checkers that belong to one bus. */
public final class HandlerScanner {
    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final Retry defaultRetry;
    private final Predicate<String> isThisBus;
    private final @Nullable SpringTransactions transactions;
    private @Nullable String keyedInDefaultGroup;

    /** The predicate throws for a name that no bus has. */
    public HandlerScanner(
            ConfigurableListableBeanFactory beans,
            Environment environment,
            Retry defaultRetry,
            Predicate<String> isThisBus,
            @Nullable SpringTransactions transactions) {
        this.isThisBus = isThisBus;
        this.transactions = transactions;
        this.beans = beans;
        this.environment = environment;
        this.defaultRetry = defaultRetry;
    }

    /** Goes by the beans' types, so that lazy beans are found too. */
    public void addTo(Bus bus) {
        for (String bean : beans.getBeanNamesForType(Object.class)) {
            // A scoped bean is reached through its proxy, which has a name of its own.
            var type = ScopedProxyUtils.isScopedTarget(bean) ? null : targetType(bean);
            if (type != null && !type.getName().startsWith("org.springframework.")) {
                annotatedMethods(type, Subscribe.class)
                        .forEach((method, annotation) -> add(bus, bean, type, method, annotation));
                annotatedMethods(type, CheckPrepared.class)
                        .forEach((method, annotation) -> addChecker(bus, bean, type, method, annotation));
            }
        }
    }

    private @Nullable Class<?> targetType(String bean) {
        String scoped = ScopedProxyUtils.getTargetBeanName(bean);
        var type = AutoProxyUtils.determineTargetClass(beans, beans.containsBean(scoped) ? scoped : bean);
        return type == null ? null : ClassUtils.getUserClass(type);
    }

    private static <A extends Annotation> Map<Method, A> annotatedMethods(Class<?> type, Class<A> annotationType) {
        MethodIntrospector.MetadataLookup<A> lookUp =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, annotationType);
        try {
            return MethodIntrospector.selectMethods(type, lookUp);
        } catch (IllegalStateException unreadable) {
            // A library's bean may mention classes that are absent.
            LoggerFactory.getLogger(HandlerScanner.class)
                    .warn(
                            "Cannot look for @{} in {}: {}",
                            annotationType.getSimpleName(),
                            type,
                            String.valueOf(unreadable.getCause()));
            return Map.of();
        }
    }

    private void add(Bus bus, String bean, Class<?> type, Method method, Subscribe annotation) {
        String name = type.getSimpleName() + "." + method.getName();
        try {
            if (!isForThisBus(annotation.bus())) {
                return;
            }
            var attributes = new SubscribeAttributes(annotation, environment, defaultRetry);
            var batchSize = attributes.batchSize();
            var handler = new HandlerMethod(beans.getBean(bean), type, method, batchSize.isPresent(), beans);
            if (annotation.ackMode() == AckMode.MANUAL && !handler.takesDelivery()) {
                throw new IllegalArgumentException("With AckMode.MANUAL it needs a Delivery parameter, to ack with");
            }
            claimBusinessKeys(name, annotation);
            var builder =
                    attributes.builderFor(handler.payloadType()).name(name).skipRetryOn(InvalidPayload.class);
            if (transactions != null) {
                new HandlerTransaction(transactions, beans, environment)
                        .of(type, method)
                        .ifPresent(builder::transactions);
            } else if (!environment
                    .resolvePlaceholders(annotation.businessKey() + annotation.inboxRetention())
                    .isBlank()) {
                throw new IllegalArgumentException("businessKey and inboxRetention need a database for the inbox");
            }
            if (batchSize.isPresent()) {
                bus.subscribe(builder.handleBatch(batchSize.get(), attributes.batchWait(), all -> handler.call(all)));
            } else {
                bus.subscribe(
                        handler.hasResult() ? builder.respond(handler) : builder.handle(one -> handler.respond(one)));
            }
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new BusException("@Subscribe on " + name, e);
        }
    }

    private boolean isForThisBus(String bus) {
        return isThisBus.test(environment.resolveRequiredPlaceholders(bus).strip());
    }

    private void addChecker(Bus bus, String bean, Class<?> type, Method method, CheckPrepared annotation) {
        try {
            if (!isForThisBus(annotation.bus())) {
                return;
            }
            bus.checker(
                    environment.resolveRequiredPlaceholders(annotation.value()),
                    DurationStyle.detectAndParse(environment.resolveRequiredPlaceholders(annotation.timeout())),
                    new CheckerMethod(beans.getBean(bean), method));
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new BusException("@CheckPrepared on " + type.getSimpleName() + "." + method.getName(), e);
        }
    }

    /** Two handlers that merely named no group would take each other's messages for duplicates. */
    private void claimBusinessKeys(String name, Subscribe annotation) {
        String key = environment.resolvePlaceholders(annotation.businessKey());
        if (annotation.group().isEmpty() && !key.isBlank() && !key.contains("#topic")) {
            if (keyedInDefaultGroup != null) {
                throw new IllegalArgumentException("It would share its business keys with " + keyedInDefaultGroup
                        + ". Name their groups, or put #topic into the keys");
            }
            keyedInDefaultGroup = name;
        }
    }
}
