package dev.waypost.http.route;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What a request says about whether its resource exists: {@code If-None-Match: *} only creates, and {@code If-Match: *}
 * only changes. Resources have no entity tags, so no other value matches.
 *
 * @param what the resource, such as "user 'ann'"
 */
public record Precondition(boolean mayCreate, boolean mayChange, String what) {
    public static Precondition of(ApiCall call, String kind, String name) {
        String ifMatch = call.headers().get("If-Match");
        boolean mayChange = (ifMatch == null || ifMatch.equals("*"))
                && !"*".equals(call.headers().get("If-None-Match"));
        return new Precondition(ifMatch == null, mayChange, "%s '%s'".formatted(kind, name));
    }

    /** Returns 412 and does not throw it, so that the check and the save can run in one task on the engine's thread. */
    public Reply save(boolean exists, Runnable save) {
        if (!holds(exists)) {
            return failure(exists);
        }
        save.run();
        return Reply.saved(!exists);
    }

    /** For a save that is a separate engine request. */
    public CompletableFuture<Reply> saveAsync(boolean exists, Supplier<CompletableFuture<?>> request, Reply whenSaved) {
        return holds(exists) ? request.get().thenApply(done -> whenSaved) : completedFuture(failure(exists));
    }

    private boolean holds(boolean exists) {
        return exists ? mayChange : mayCreate;
    }

    private Reply failure(boolean exists) {
        return new HttpError(412, "precondition_failed", what + (exists ? " exists already" : " does not exist"))
                .reply();
    }
}
