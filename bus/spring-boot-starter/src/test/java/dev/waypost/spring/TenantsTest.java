package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.waypost.bus.Bus;
import dev.waypost.bus.HeaderPropagation;
import dev.waypost.bus.Interceptor;
import dev.waypost.bus.Message;
import dev.waypost.bus.Monitor;
import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.support.TransactionTemplate;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TenantsTest {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    private final Map<String, TestDatabase> databases = new LinkedHashMap<>();
    private final AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
        @Override
        protected Object determineCurrentLookupKey() {
            return TENANT.get();
        }
    };
    private ConfigurableApplicationContext context;
    private Bus bus;

    record Handlers(JdbcTemplate jdbc) {
        @Subscribe(topic = "orders", businessKey = "#root")
        void note(String text) {
            jdbc.update("insert into note values (?)", text);
        }
    }

    private TestDatabase addTenant(String name) {
        var database = DatabaseServer.POSTGRESQL.newDatabase();
        database.execute("create table note (text varchar(100))");
        route(name, database);
        return database;
    }

    private void route(String name, TestDatabase database) {
        databases.put(name, database);
        var targets = new HashMap<Object, Object>();
        databases.forEach((tenant, it) -> targets.put(tenant, it.dataSource()));
        router.setTargetDataSources(targets);
        router.afterPropertiesSet();
    }

    @BeforeAll
    void start(@TempDir Path data) {
        addTenant("acme");
        addTenant("bolt");
        var replica = DatabaseServer.POSTGRESQL.newDatabase();
        ((HikariDataSource) replica.dataSource()).setConnectionInitSql("set default_transaction_read_only = on");
        route("a replica", replica);
        context = TestApplications.with(TestApplications.Part.DATABASE)
                .sources(Handlers.class)
                .initializers((GenericApplicationContext beans) -> {
                    var lazy = new LazyConnectionDataSourceProxy();
                    lazy.setTargetDataSource(router);
                    lazy.setDefaultAutoCommit(true);
                    lazy.setDefaultTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
                    beans.registerBean(DataSource.class, () -> lazy);
                    beans.registerBean(
                            Interceptor.class, () -> new HeaderPropagation("tenant", TENANT::get, TENANT::set));
                })
                .properties("waypost.bus.embedded.data-directory=" + data)
                .run();
        bus = context.getBean(Bus.class);
    }

    @AfterAll
    void stop() {
        if (context != null) {
            context.close();
        }
        databases.values().forEach(TestDatabase::close);
    }

    private void as(String tenant, Runnable work) {
        TENANT.set(tenant);
        try {
            context.getBean(TransactionTemplate.class).executeWithoutResult(status -> work.run());
        } finally {
            TENANT.remove();
        }
    }

    @Test
    void eachTenantsKeyedEventsTakeEffectOnceInItsOwnDatabase() {
        for (String text : List.of("first", "first", "second")) {
            as("acme", () -> bus.publish(Message.of("orders", text).key("k")));
            as("bolt", () -> bus.publish(Message.of("orders", text).key("k")));
        }

        for (String tenant : List.of("acme", "bolt")) {
            soon().untilAsserted(() -> assertThat(databases.get(tenant).column("select text from note"))
                    .containsExactly("first", "second"));
        }
    }

    @Test
    void aTenantCanBeAddedWhileTheApplicationRuns() {
        var late = addTenant("late");

        as("late", () -> bus.publish(Message.of("orders", "welcome").key("k")));

        soon().until(() -> late.count("note") == 1);
    }

    @Test
    void theMonitorCoversEveryTenant() {
        as("acme", () -> bus.publish("unheard", "acme's"));
        as("bolt", () -> bus.publish("unheard", "bolt's"));

        soon().until(() -> bus.monitor().backlog().stuck() == 2);
        var refs = bus.monitor().waiting(10).stream()
                .filter(it -> it.topic().equals("unheard"))
                .map(Monitor.Entry::ref)
                .toList();

        assertThat(bus.monitor().discardAll(refs)).isEqualTo(2);
        assertThat(bus.monitor().backlog().stuck()).isZero();
    }

    @Test
    void aBranchIsRecordedBesideItsTransaction() {
        bus.subscribe("tcc.#", "stock", byte[].class, delivery -> {});

        as(
                "bolt",
                () -> bus.initiator().branch("stock", Duration.ofMinutes(10), branch -> {
                    assertThat(databases.get("bolt").count("waypost_branches")).isOne();
                    assertThat(databases.get("acme").count("waypost_branches")).isZero();
                    return branch;
                }));
    }
}
