package dev.waypost.bus.test.spring;

import dev.waypost.bus.test.TestBus;
import dev.waypost.spring.autoconfigure.WaypostAutoConfiguration;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.TestExecutionListeners;

/**
 * Beside {@code @SpringBootTest} or a slice such as {@code @DataJpaTest}: puts the application's buses on the broker of
 * a {@link TestBus} bean, whichever broker the properties name, and {@linkplain TestBus#reset resets} it after each
 * test.
 */
@Documented
@Inherited
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Import(TestBusConfiguration.class)
@ImportAutoConfiguration(WaypostAutoConfiguration.class)
@TestExecutionListeners(
        listeners = ResetListener.class,
        mergeMode = TestExecutionListeners.MergeMode.MERGE_WITH_DEFAULTS)
public @interface AutoConfigureTestBus {}
