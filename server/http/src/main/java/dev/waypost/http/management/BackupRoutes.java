package dev.waypost.http.management;

import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import dev.waypost.store.backup.BackupWriter;
import dev.waypost.store.checkpoint.Checkpointer;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Streams a backup of the running broker. The server paces it to the client, and cuts off one that stops reading. */
final class BackupRoutes {
    private static final String ZIP = "application/zip";

    private BackupRoutes() {}

    static List<HttpRoute> routes(Checkpointer checkpointer) {
        return List.of(HttpRoute.get(
                        "/api/backup",
                        AccessLevel.ADMINISTRATOR,
                        "A backup, with everything that was confirmed before the call")
                .produces(ZIP)
                .with(HttpRoute.Trait.AUDITED)
                .to(call -> CompletableFuture.completedFuture(
                        Reply.stream(ZIP, out -> BackupWriter.write(checkpointer, out))
                                .asDownload("waypost-backup.zip"))));
    }
}
