package dev.waypost.examples.bus;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.Waypost;
import dev.waypost.bus.Bus;
import dev.waypost.spring.Subscribe;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** Runs the README's Java listings. A test in {@code packaging} checks that they stand here word for word. */
class ReadmeTest {
    record Resigned(String account) {}

    record Employees(JdbcTemplate jdbc) {
        void markResigned(String account) {
            jdbc.update("insert into changes values (?)", account + " resigned");
        }
    }

    record Accounts(JdbcTemplate jdbc) {
        void disable(String account) {
            jdbc.update("insert into changes values (?)", account + " disabled");
        }
    }

    static class Company {
        private final JdbcTemplate jdbc;
        private final Bus bus;
        private final Employees employees;
        private final Accounts accounts;

        Company(JdbcTemplate jdbc, Bus bus) {
            this.jdbc = jdbc;
            this.bus = bus;
            this.employees = new Employees(jdbc);
            this.accounts = new Accounts(jdbc);
            jdbc.execute("create table changes (what varchar)");
        }

        @Transactional
        public void resign(String account) {
            employees.markResigned(account);
            bus.publish("employees.resigned", new Resigned(account)); // sent if and only if this commits
        }

        @Subscribe(topic = "employees.resigned", group = "sso")
        public void revoke(Resigned event) {
            accounts.disable(event.account()); // takes effect once
        }

        List<String> changes() {
            return jdbc.queryForList("select what from changes", String.class);
        }
    }

    @Test
    void aResignationDisablesTheAccount() throws InterruptedException {
        try (var services = new Services(new String[0])) {
            Company company = services.start("company", Company.class);

            company.resign("ada");

            Services.await(() -> company.changes().size() == 2);
            assertThat(company.changes()).containsExactly("ada resigned", "ada disabled");
        }
    }

    @Test
    void anEmbeddedBrokerGivesItsAddress(@TempDir Path dir) throws Exception {
        var connectionFactory = new ConnectionFactory();

        try (var broker = Waypost.builder().dataDirectory(dir).amqpPort(0).start()) {
            connectionFactory.setUri(broker.amqpUri());
        }

        assertThat(connectionFactory.getPort()).isPositive().isNotEqualTo(ConnectionFactory.DEFAULT_AMQP_PORT);
    }
}
