package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.Message;
import dev.waypost.bus.fixture.ReservedPorts;
import dev.waypost.bus.fixture.TestDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

class SeveralBusesTest {
    static class Databases {
        @Bean
        @Primary
        DataSource shop() {
            return new DriverManagerDataSource(TestApplications.newPostgres());
        }

        @Bean
        DataSource archive() {
            return new DriverManagerDataSource(TestApplications.newPostgres());
        }

        @Bean
        @Primary
        PlatformTransactionManager shopTransactions(DataSource shop) {
            return new DataSourceTransactionManager(shop);
        }

        @Bean
        PlatformTransactionManager archiveTransactions(@Qualifier("archive") DataSource archive) {
            return new DataSourceTransactionManager(archive);
        }
    }

    record Publishers(
            Bus main,
            @Qualifier("audit") Bus audit,
            @Qualifier("partner") Bus partner) {}

    static class Handlers {
        @Transactional("archiveTransactions")
        @Subscribe(topic = "orders", group = "auditor", bus = "audit")
        public void audit(Delivery<String> delivery) throws SQLException {
            TestDatabase.execute(delivery.connection(), "insert into note values (?)", delivery.payload());
        }
    }

    @Test
    void eachBusHasItsOwnDatabaseOrBroker(@TempDir Path data) throws IOException {
        try (var context = TestApplications.with()
                .sources(Databases.class, Publishers.class, Handlers.class)
                .properties(
                        "waypost.bus.embedded.data-directory=" + data,
                        "waypost.bus.prefix=staging",
                        "waypost.buses.audit.database.data-source=archive",
                        "waypost.buses.audit.database.transaction-manager=archiveTransactions",
                        "waypost.buses.partner.broker=amqp://127.0.0.1:" + ReservedPorts.take(),
                        "waypost.buses.partner.database.table-prefix=partner_")
                .run()) {
            var buses = context.getBean(Publishers.class);
            var archive = new JdbcTemplate(context.getBean("archive", DataSource.class));
            archive.execute("create table note (text varchar(100))");
            var inShop = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
            var inArchive =
                    new TransactionTemplate(context.getBean("archiveTransactions", PlatformTransactionManager.class));

            inShop.executeWithoutResult(shop -> {
                buses.main().publish("orders", "from the shop");
                buses.partner().publish("orders", "for the partner");
                inArchive.executeWithoutResult(inner -> {
                    buses.audit().publish(Message.of("orders", "undone").key("k"));
                    inner.setRollbackOnly();
                });
                assertThatThrownBy(() -> buses.audit().publish("orders", "never"))
                        .hasMessageContaining("is not on the bus's database");
            });
            inArchive.executeWithoutResult(status -> buses.audit()
                    .publish(Message.of("orders", "from the archive").key("k")));

            soon().untilAsserted(() -> assertThat(archive.queryForList("select text from note", String.class))
                    .containsExactlyInAnyOrder("from the shop", "from the archive"));
            assertThat(TestApplications.health(context)).startsWith("DOWN").contains("audit={", "partner={");
            assertThat(context.getBean(MeterRegistry.class)
                            .get("waypost.bus.outbox.waiting")
                            .tag("bus", "partner")
                            .gauge()
                            .value())
                    .isOne();
        }
    }
}
