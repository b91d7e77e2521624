package dev.waypost.spring.internal.subscription;

import dev.waypost.bus.Checker;
import dev.waypost.bus.Checker.Question;
import dev.waypost.bus.Checker.Verdict;
import java.lang.reflect.Method;
import java.util.List;
import org.springframework.util.ReflectionUtils;

/** Calls a {@code @CheckPrepared} method, through the bean's proxy if it has one. */
final class CheckerMethod implements Checker {
    private final Object bean;
    private final Method method;

    CheckerMethod(Object bean, Method annotated) {
        if (annotated.getReturnType() != Verdict.class
                || !List.of(annotated.getParameterTypes()).equals(List.of(Question.class))) {
            throw new IllegalArgumentException("It must take a Checker.Question and return a Checker.Verdict");
        }
        this.bean = bean;
        this.method = HandlerMethod.invocable(bean, annotated);
    }

    @Override
    public Verdict check(Question question) {
        return ReflectionUtils.invokeMethod(method, bean, question) instanceof Verdict verdict
                ? verdict
                : Verdict.UNKNOWN;
    }
}
