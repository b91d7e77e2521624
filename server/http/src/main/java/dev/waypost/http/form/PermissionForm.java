package dev.waypost.http.form;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.pattern.NamePattern;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.listing.Shape;
import java.util.List;

/** Reads and renders a user's permissions in a virtual host. */
public final class PermissionForm {
    private static final Field<NamePattern> CONFIGURE = pattern("configure", "Names that may be declared and deleted");
    private static final Field<NamePattern> WRITE = pattern("write", "Names that may be published or bound to");
    private static final Field<NamePattern> READ =
            pattern("read", "Names that may be consumed, purged, searched or bound from");

    public static final List<Field<?>> FIELDS = List.of(CONFIGURE, WRITE, READ);
    public static final Shape<Permission> SHAPE = new Shape<Permission>()
            .text("user", Permission::user)
            .text("vhost", Permission::host)
            .text("configure", permission -> permission.configure().text())
            .text("write", permission -> permission.write().text())
            .text("read", permission -> permission.read().text());

    private PermissionForm() {}

    public static Permission read(String user, String host, Input given) {
        return new Permission(user, host, given.get(CONFIGURE), given.get(WRITE), given.get(READ));
    }

    static Field<NamePattern> pattern(String name, String description) {
        return Field.text(name, 4096, description + ", as a regular expression")
                .map((text, place) -> NamePattern.of("'" + name + "'", text))
                .required();
    }
}
