package dev.waypost.http.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.http.fixture.HttpTestBroker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** RabbitMQ 4.2 imports each of these files. */
class LenientImportTest {
    private static final String ODD = """
            "users": [{"name": "u", "tags": "", "password_hash": "AAAA"}] | The password of user 'u' is left out | users/u
            "users": [{"name": "u", "tags": "", "password_hash": "AAAA", "hashing_algorithm": "crc"}] | 'crc' is unknown | users/u
            "users": [{"name": "old", "administrator": true}] | | users/old
            "users": [{"name": "", "tags": ""}] | 'users[0]' is left out: a name in it is empty |
            "users": [{"name": "v", "tags": "", "password": "LONG"}], "permissions": [{"user": "v", "vhost": "/"}] | 'permissions[0]' is left out |
            "permissions": [{"user": "u", "vhost": "/", "configure": "LONG", "write": "", "read": ""}] | at most 4096 bytes |
            "vhosts": [{"name": "h", "description": 5}, {"name": "h", "default_queue_type": "odd"}] | 'vhosts[1].default_queue_type' is left out | vhosts/h
            "queues": [{HERE "twice"}, {HERE "twice", "arguments": {"x-queue-type": "classic"}}] | 'queues[1]' is left out | queues/%2F/twice
            "queues": [{HERE "first", "name": "second"}] | The field 'name' is there twice | queues/%2F/first
            "queues": [{HERE "untyped", "arguments": {"x-queue-type": "undefined"}}] | | queues/%2F/untyped
            "queues": [{HERE "once", "arguments": {"x-message-deduplication": true}}] | .x-message-deduplication' is left out | queues/%2F/once
            "queues": [{HERE "huge", "arguments": {"n": 100000000000000000000}}] | does not fit in 64 bits | queues/%2F/huge
            "queues": [{HERE "q", "durable": false, "arguments": {"x-queue-type": "quorum"}}] | a quorum queue is durable |
            "queues": [{HERE "LONG"}] | at most 255 bytes |
            "exchanges": [{HERE "x", "arguments": {"alternate-exchange": 5}}] | .alternate-exchange' is left out | exchanges/%2F/x
            "bindings": [{"vhost": "/", "source": "", "destination": "twice", "destination_type": "queue"}] | takes no bindings |
            "policies": [{HERE "p", "pattern": "p", "priority": 1.5, "definition": {"max-length": 1}}] | is taken as 2 | policies/%2F/p
            "policies": [{HERE "t", "pattern": "t", "definition": {"message-ttl": 1e13}}] | no key that can be used |
            "policies": [{HERE "r", "pattern": "a(?R)?", "definition": {"max-length": 1}}] | is not supported |
            "global_parameters": [{"value": 1}] | The global parameter |
            """;

    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    /** A row has the sections, a part of the report, and what exists afterwards. */
    @Test
    void whatIsOfNoUseIsReportedAndTheRestIsImported() throws Exception {
        for (String row : ODD.lines().toList()) {
            String[] cells = row.split(" ?\\| ?", -1);
            String sections =
                    cells[0].replace("HERE", "\"vhost\": \"/\", \"name\":").replace("LONG", "n".repeat(5000));

            JsonNode unsupported = broker.api()
                    .post("/api/definitions", "{" + sections + "}")
                    .ok()
                    .json()
                    .get("unsupported");

            assertThat(unsupported.isEmpty()).as(row).isEqualTo(cells[1].isEmpty());
            assertThat(unsupported.toString()).as(row).contains(cells[1]);
            if (!cells[2].isEmpty()) {
                broker.api().get("/api/" + cells[2]).ok();
            }
        }
    }

    @Test
    void theLaterOfTwoPoliciesCountsAndItKeepsItsUsableKeys() throws Exception {
        broker.api().post("/api/definitions/%2F", """
                {"policies": [{"name": "p", "pattern": "", "definition": {"max-length": 1}},
                              {"name": "p", "pattern": "", "definition": {"x-message-deduplication": true, "expires": 9}}]}""").ok();

        assertThat(broker.api().get("/api/policies/%2F/p").json().get("definition"))
                .hasToString("{\"expires\":9}");
    }
}
