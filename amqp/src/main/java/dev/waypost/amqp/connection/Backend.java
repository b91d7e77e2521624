package dev.waypost.amqp.connection;

import dev.waypost.engine.client.Submission;
import dev.waypost.store.segment.BlobReader;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * What connections need from the rest of the broker.
 *
 * @param engine takes a submission, from any thread
 * @param reads where the parts of a large body are read from the journal
 * @param logins where passwords are checked
 */
public record Backend(Consumer<Submission> engine, BlobReader blobs, Executor reads, Executor logins, String version) {}
