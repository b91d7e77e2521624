package dev.waypost.http.backup;

import dev.waypost.http.route.Access;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import dev.waypost.store.backup.BackupWriter;
import dev.waypost.store.checkpoint.Checkpoints;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Streams a backup of the running broker. The server paces it to the client, and cuts off one that stops reading. */
public final class BackupRoutes {
    private static final String ZIP = "application/zip";

    private BackupRoutes() {}

    public static List<Route> routes(Checkpoints checkpoints) {
        return List.of(Route.get(
                        "/api/backup",
                        Access.ADMINISTRATOR,
                        "A backup, with everything that was confirmed before the call")
                .produces(ZIP)
                .with(Route.Trait.AUDITED)
                .to(call ->
                        CompletableFuture.completedFuture(Reply.stream(ZIP, out -> BackupWriter.write(checkpoints, out))
                                .asDownload("waypost-backup.zip"))));
    }
}
