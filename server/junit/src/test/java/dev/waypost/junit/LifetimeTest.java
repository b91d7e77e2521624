package dev.waypost.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.waypost.Waypost;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.testkit.engine.EngineTestKit;

/** Runs the sample classes below, and looks at what they were given and what is left afterwards. */
class LifetimeTest {
    private static final Set<Waypost> BROKERS = new HashSet<>();
    private static final Set<Path> FOLDERS = new HashSet<>();

    @Test
    void extendWithGivesEachTestItsOwnBroker() {
        run(Annotated.class, 2);
        assertThat(BROKERS).hasSize(2);
    }

    @Test
    void anInstanceFieldGivesEachTestItsOwnBroker() {
        run(InstanceField.class, 2);
        assertThat(BROKERS).hasSize(2);
        assertThat(FOLDERS).hasSize(2);
    }

    @Test
    void aStaticFieldGivesTheClassAndItsNestedClassesOneBroker() {
        run(StaticField.class, 3);
        assertThat(BROKERS).hasSize(1);
    }

    private static void run(Class<?> sample, int tests) {
        BROKERS.clear();
        FOLDERS.clear();
        EngineTestKit.engine("junit-jupiter")
                .selectors(selectClass(sample))
                .execute()
                .testEvents()
                .assertStatistics(statistics -> statistics.succeeded(tests).failed(0));
        assertThat(FOLDERS).allSatisfy(folder -> assertThat(folder).doesNotExist());
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("waypost-"));
    }

    private static void note(WaypostExtension waypost) {
        assertThat(waypost.dataDirectory()).isNotEmptyDirectory();
        BROKERS.add(waypost.broker());
        FOLDERS.add(waypost.dataDirectory());
    }

    @ExtendWith(WaypostExtension.class)
    static class Annotated {
        @BeforeEach
        void prepare(Waypost broker) {
            BROKERS.add(broker);
        }

        @RepeatedTest(2)
        void hasTheBrokerThatWasPrepared(Waypost broker) {
            assertThat(BROKERS).contains(broker);
        }
    }

    static class InstanceField {
        @RegisterExtension
        final WaypostExtension waypost = WaypostExtension.create();

        @RepeatedTest(2)
        void hasABroker() {
            note(waypost);
        }
    }

    static class StaticField {
        @RegisterExtension
        static final WaypostExtension WAYPOST = WaypostExtension.create();

        @RepeatedTest(2)
        void hasABroker() {
            note(WAYPOST);
        }

        @Nested
        class Inner {
            @Test
            void hasABroker() {
                note(WAYPOST);
            }
        }
    }
}
