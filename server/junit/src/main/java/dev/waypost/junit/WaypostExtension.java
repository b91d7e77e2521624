package dev.waypost.junit;

import dev.waypost.Waypost;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives tests a broker on a free port, and removes it with its data afterwards.
 *
 * <p>With {@code @ExtendWith(WaypostExtension.class)}, each test that takes a {@link Waypost} parameter has its own.
 * With {@code @RegisterExtension} and {@link #create}, a static field is one broker for the class, and an instance
 * field one for each test.
 */
public final class WaypostExtension
        implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback, ParameterResolver {
    private static final ExtensionContext.Namespace BROKERS = ExtensionContext.Namespace.create(WaypostExtension.class);

    private final Consumer<Waypost.Builder> settings;
    /** If false, a broker is started only when a test's parameter asks for one. */
    private final boolean heldInField;

    private volatile @Nullable TemporaryBroker running;

    /** JUnit calls this for {@code @ExtendWith}. */
    WaypostExtension() {
        this(builder -> {}, false);
    }

    private WaypostExtension(Consumer<Waypost.Builder> settings, boolean heldInField) {
        this.settings = settings;
        this.heldInField = heldInField;
    }

    public static WaypostExtension create() {
        return create(builder -> {});
    }

    /** The builder that {@code settings} gets has its free port and temporary folder already. */
    public static WaypostExtension create(Consumer<Waypost.Builder> settings) {
        return new WaypostExtension(settings, true);
    }

    /** The running broker. After a {@link #restart}, it is another object. */
    public Waypost broker() {
        return running().broker();
    }

    public URI amqpUri() {
        return broker().amqpUri();
    }

    /** The temporary data folder. */
    public Path dataDirectory() {
        return running().folder();
    }

    /** Stops the broker cleanly, and starts it again on the same folder and port. */
    public Waypost restart() {
        return running().restart();
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        startIfHeldInField(context);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        startIfHeldInField(context);
    }

    @Override
    public void afterEach(ExtensionContext context) throws InterruptedException {
        discardIfStartedIn(context);
    }

    @Override
    public void afterAll(ExtensionContext context) throws InterruptedException {
        discardIfStartedIn(context);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Waypost.class;
    }

    @Override
    public Waypost resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return findOrStart(context).broker();
    }

    private void startIfHeldInField(ExtensionContext context) {
        if (heldInField) {
            running = findOrStart(context);
        }
    }

    /** A store also finds what enclosing contexts hold, which is how tests share the broker of their class. */
    private TemporaryBroker findOrStart(ExtensionContext context) {
        ExtensionContext.Store store = context.getStore(BROKERS);
        TemporaryBroker broker = store.get(this, TemporaryBroker.class);
        if (broker == null) {
            broker = new TemporaryBroker(settings);
            store.put(this, broker);
        }
        return broker;
    }

    private void discardIfStartedIn(ExtensionContext context) throws InterruptedException {
        TemporaryBroker broker = context.getStore(BROKERS).remove(this, TemporaryBroker.class);
        if (broker != null) {
            running = null;
            broker.discard();
        }
    }

    private TemporaryBroker running() {
        TemporaryBroker broker = running;
        if (broker == null) {
            throw new IllegalStateException(
                    "no broker is running: the field needs @RegisterExtension, and must be static for @BeforeAll");
        }
        return broker;
    }
}
