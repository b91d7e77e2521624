package dev.waypost.spring.internal.subscription;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.Delivery;
import jakarta.validation.Constraint;
import jakarta.validation.Valid;
import jakarta.validation.Validation;
import jakarta.validation.ValidationException;
import jakarta.validation.Validator;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.validation.annotation.Validated;

/** Checks a handler's arguments with Bean Validation, whether or not its bean is {@link Validated}. */
final class PayloadValidation implements Consumer<Object[]> {
    private final Object bean;
    private final Method method;
    private final Validator validator;
    private final Class<?>[] groups;

    private PayloadValidation(Object bean, Class<?> type, Method method, Validator validator) {
        this.bean = bean;
        this.method = method;
        this.validator = validator;
        this.groups = Stream.<AnnotatedElement>of(method, type)
                .map(element -> AnnotatedElementUtils.findMergedAnnotation(element, Validated.class))
                .filter(Objects::nonNull)
                .map(Validated::value)
                .findFirst()
                .orElse(new Class<?>[0]);
    }

    static Consumer<Object[]> of(Object bean, Class<?> type, Method annotated, BeanFactory beans) {
        boolean requested = false;
        for (var parameter : annotated.getParameters()) {
            boolean requests = requestsValidation(parameter) || requestsValidation(parameter.getAnnotatedType());
            if (requests && parameter.getType() == Delivery.class) {
                throw new IllegalArgumentException("A Delivery is not validated. Take the payload as a parameter too");
            }
            requested |= requests;
        }
        if (!requested) {
            return arguments -> {};
        }
        try {
            var validator = beans.getBeanProvider(Validator.class)
                    .getIfUnique(() -> Validation.buildDefaultValidatorFactory().getValidator());
            return new PayloadValidation(bean, type, annotated, validator);
        } catch (ValidationException e) {
            throw new IllegalArgumentException(HandlerMethod.NO_VALIDATOR, e);
        }
    }

    /** Also looks at type arguments, as in {@code List<@Valid Order>}. */
    private static boolean requestsValidation(AnnotatedElement element) {
        var annotations = MergedAnnotations.from(element);
        return annotations.isPresent(Valid.class)
                || annotations.isPresent(Validated.class)
                || annotations.isPresent(Constraint.class)
                || (element instanceof AnnotatedParameterizedType generic
                        && Stream.of(generic.getAnnotatedActualTypeArguments())
                                .anyMatch(PayloadValidation::requestsValidation));
    }

    @Override
    public void accept(Object[] arguments) {
        Object target = requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean);
        var violations =
                new HashSet<>(validator.forExecutables().validateParameters(target, method, arguments, groups));
        var parameters = method.getParameters();
        for (int i = 0; i < arguments.length; i++) {
            var validated = AnnotatedElementUtils.findMergedAnnotation(parameters[i], Validated.class);
            if (validated != null) {
                violations.addAll(validator.validate(arguments[i], validated.value()));
            }
        }
        if (!violations.isEmpty()) {
            throw new InvalidPayload(violations.stream()
                    .map(it -> it.getPropertyPath() + " " + it.getMessage())
                    .sorted()
                    .collect(Collectors.joining(", ")));
        }
    }
}
