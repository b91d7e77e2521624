package dev.waypost.http.resource;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.listing.JsonShape;
import java.util.List;

/** Reads and renders a user's permissions in a virtual host. */
public final class PermissionJson {
    private static final ApiField<NamePattern> CONFIGURE =
            pattern("configure", "Names that may be declared and deleted");
    private static final ApiField<NamePattern> WRITE = pattern("write", "Names that may be published or bound to");
    private static final ApiField<NamePattern> READ =
            pattern("read", "Names that may be consumed, purged, searched or bound from");

    public static final List<ApiField<?>> FIELDS = List.of(CONFIGURE, WRITE, READ);
    public static final JsonShape<Permission> SHAPE = new JsonShape<Permission>()
            .text("user", Permission::user)
            .text("vhost", Permission::host)
            .text("configure", permission -> permission.configure().text())
            .text("write", permission -> permission.write().text())
            .text("read", permission -> permission.read().text());

    private PermissionJson() {}

    public static Permission read(String user, String host, JsonInput given) {
        return new Permission(user, host, given.get(CONFIGURE), given.get(WRITE), given.get(READ));
    }

    static ApiField<NamePattern> pattern(String name, String description) {
        return ApiField.text(name, 4096, description + ", as a regular expression")
                .map((text, place) -> NamePattern.of("'" + name + "'", text))
                .required();
    }
}
