package dev.waypost.spring.internal.subscription;

import dev.waypost.bus.Delivery;
import dev.waypost.bus.Responder;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.validation.annotation.Validated;

/** Calls a marked method, through the bean's proxy if it has one. */
final class HandlerMethod implements Responder<Object> {
    static final String NO_VALIDATOR = "It asks for validation, which needs spring-boot-starter-validation";

    private final Consumer<Object[]> validation;
    private final Object bean;
    private final Method method;
    private final List<Function<Delivery<Object>, Object>> arguments = new ArrayList<>();
    private @Nullable ResolvableType payload;
    private @Nullable ResolvableType delivery;

    HandlerMethod(Object bean, Class<?> type, Method marked, BeanFactory beans) {
        if (endsLater(type, marked)) {
            throw new IllegalArgumentException(
                    "It is asynchronous, so its work would be outside the transaction. Raise the concurrency instead");
        }
        ForeignAnnotations.refuse(marked);
        this.validation = validation(bean, type, marked, beans);
        this.bean = bean;
        this.method = invocable(bean, marked);
        for (Type parameter : marked.getGenericParameterTypes()) {
            addParameter(ResolvableType.forType(GenericTypeResolver.resolveType(parameter, type)));
        }
        if (payload != null
                && delivery != null
                && !delivery.getGeneric()
                        .toClass()
                        .isAssignableFrom(ClassUtils.resolvePrimitiveIfNecessary(payload.toClass()))) {
            throw new IllegalArgumentException("Its payload is a " + payload + ", which does not fit " + delivery);
        }
    }

    private static Consumer<Object[]> validation(Object bean, Class<?> type, Method marked, BeanFactory beans) {
        if (ClassUtils.isPresent("jakarta.validation.Validator", HandlerMethod.class.getClassLoader())) {
            return PayloadValidation.of(bean, type, marked, beans);
        }
        if (Stream.of(marked.getParameters())
                .anyMatch(it -> AnnotatedElementUtils.hasAnnotation(it, Validated.class))) {
            throw new IllegalArgumentException(NO_VALIDATOR);
        }
        return values -> {};
    }

    static Method invocable(Object bean, Method marked) {
        if ((marked.getModifiers() & (Modifier.FINAL | Modifier.STATIC)) != 0 && AopUtils.isCglibProxy(bean)) {
            throw new IllegalArgumentException("It is final or static, so the bean's proxy cannot pass the call on");
        }
        var method = AopUtils.selectInvocableMethod(marked, bean.getClass());
        ReflectionUtils.makeAccessible(method);
        return method;
    }

    private static boolean endsLater(Class<?> type, Method method) {
        var result = method.getReturnType();
        return Future.class.isAssignableFrom(result)
                || KotlinDetector.isSuspendingFunction(method)
                || CompletionStage.class.isAssignableFrom(result)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null
                || AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(type, Async.class);
    }

    private void addParameter(ResolvableType type) {
        if (type.toClass() == Delivery.class) {
            delivery = type;
            arguments.add(it -> it);
        } else if (payload == null) {
            payload = type;
            arguments.add(Delivery::payload);
        } else {
            throw new IllegalArgumentException(
                    "It has two payloads, " + payload + " and " + type + ". For headers, take a Delivery");
        }
    }

    /** Bytes if the method names no type, since they need no reading. */
    Type payloadType() {
        if (payload != null) {
            return payload.getType();
        }
        return delivery == null || delivery.getGeneric().resolve() == null
                ? byte[].class
                : delivery.getGeneric().getType();
    }

    boolean takesDelivery() {
        return delivery != null;
    }

    @Override
    public @Nullable Object respond(Delivery<Object> received) throws Exception {
        Object[] values =
                arguments.stream().map(argument -> argument.apply(received)).toArray();
        validation.accept(values);
        try {
            return method.invoke(bean, values);
        } catch (InvocationTargetException e) {
            if (e.getTargetException() instanceof Error error) {
                throw error;
            }
            throw e.getTargetException() instanceof Exception exception ? exception : e;
        }
    }
}
