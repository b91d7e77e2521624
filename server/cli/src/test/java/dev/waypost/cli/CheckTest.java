package dev.waypost.cli;

import static dev.waypost.cli.SmallSegmentBroker.ALL_HISTORY;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command around a salvage. The engine's tests go through every kind of damage. */
class CheckTest {
    private static final String SEGMENT = "journal-0000000000000000000.log";

    private final CliRunner cli = new CliRunner();

    @TempDir
    Path folder;

    private Path data;

    @BeforeEach
    void fillAFolder() throws IOException {
        data = folder.resolve("data");
        try (SmallSegmentBroker broker = new SmallSegmentBroker(data, ALL_HISTORY)) {
            broker.cli().run("queues create orders").ok();
            for (int i = 1; i <= 3; i++) {
                broker.cli()
                        .run("publish orders body-" + i + " --id order-" + i)
                        .ok();
            }
            broker.cli().run("publish orders later --delay 1h").ok();
            assertThat(cli.run("check", data).failure(1)).contains("locked by another running broker");
        }
    }

    @Test
    void aSoundFolderIsSaidToBe() {
        assertThat(cli.run("check", data).ok())
                .endsWith(" is sound, with 1 user, 1 queue, 3 queued messages and 1 delayed message.\n");
        assertThat(cli.run("check", folder).failure(1)).contains("is no data folder");
        assertThat(cli.run("check", folder.resolve("typo")).failure(1)).contains("there is no folder");
        assertThat(cli.run("check", data, "--salvage", data.resolve("inside")).failure(2))
                .contains("must lie outside");
        assertThat(cli.run("check", data, "--salvage", folder).failure(1)).contains("is not empty");
    }

    @Test
    void damageIsNamedAndSalvagedAndTheFolderStaysAsItWas() throws IOException {
        String segment = Files.readString(data.resolve(SEGMENT), ISO_8859_1);
        Files.writeString(data.resolve(SEGMENT), segment.replace("body-2", "body-3"), ISO_8859_1);
        Files.writeString(data.resolve("checkpoint.tmp"), "recovery would delete this");
        Map<String, String> before = contents();

        CliRunner.Result checked = cli.run("check", data);
        JsonNode salvaged = cli.run("check --json", data, "--salvage", folder.resolve("new"))
                .json();

        assertThat(checked.failure(4)).contains("is damaged; --salvage");
        assertThat(checked.output())
                .containsSubsequence(
                        SEGMENT, "fails its checksum", "orders", "order-1", "order-3", "2 queued messages");
        assertThat(salvaged.path("faults").findValuesAsText("file")).containsOnly(SEGMENT);
        assertThat(salvaged.path("faults").findValues("offset"))
                .allSatisfy(offset ->
                        assertThat(segment.indexOf("body-2") - offset.asInt()).isBetween(1, 300));
        assertThat(salvaged.path("lost").toString()).contains("\"queue\":\"orders\",\"count\":1,\"cause\":\"content\"");
        assertThat(contents()).isEqualTo(before);
        try (SmallSegmentBroker broker = new SmallSegmentBroker(folder.resolve("new"), ALL_HISTORY)) {
            assertThat(broker.cli().run("search order-3").ok()).contains("queued");
            broker.cli().run("release --all").ok();
            assertThat(broker.cli().run("consume orders --wait 0").rows()).containsExactly("body-1", "body-3", "later");
        }
    }

    private Map<String, String> contents() throws IOException {
        Map<String, String> contents = new TreeMap<>();
        for (String name : data.toFile().list()) {
            contents.put(
                    name,
                    Files.getLastModifiedTime(data.resolve(name)) + Files.readString(data.resolve(name), ISO_8859_1));
        }
        return contents;
    }
}
