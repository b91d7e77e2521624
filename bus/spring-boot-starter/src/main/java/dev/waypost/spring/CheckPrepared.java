package dev.waypost.spring;

import dev.waypost.bus.Checker;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method the {@link Checker} of two-phase publishes.
 *
 * <pre>
 * &#64;CheckPrepared("shipments")
 * public Verdict check(Question question) { return shipments.exists(question.reference()) ? COMMIT : UNKNOWN; }
 * </pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CheckPrepared {
    /** The checker's name, as given to {@code prepare}. It may hold {@code ${placeholders}}, as may the timeout. */
    String value();

    /** One of {@code waypost.buses}. By default the main bus. */
    String bus() default "";

    /** The wait before each check. */
    String timeout() default "1m";
}
