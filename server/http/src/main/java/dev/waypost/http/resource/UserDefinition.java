package dev.waypost.http.resource;

import static dev.waypost.http.route.AccessLevel.ADMINISTRATOR;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.api.access.PasswordHash;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.admin.AccountAdmin;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.listing.JsonShape;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A user as a request or a definitions file gives it. Hashing the password is slow, and so a separate step. */
public record UserDefinition(
        String name,
        List<String> tags,
        @Nullable String password,
        @Nullable PasswordHash hash) {
    private static final int MAX_TAGS = 32;
    private static final String RABBITMQ_ALGORITHM = "rabbit_password_hashing_sha256";
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final ApiField<List<String>> TAG_ARRAY =
            ApiField.shortText("tags", "").list(MAX_TAGS);

    static final ApiField<String> PASSWORD = ApiField.text(
            "password", 1024, "Empty for none. With no password and no hash, a user keeps the present one");
    public static final ApiField<List<String>> TAGS = ApiField.of(
                    "tags", "string", "Separated by commas, or an array", UserDefinition::readTags)
            .required();

    private static final ApiField<byte[]> HASH = ApiField.text(
                    "password_hash", 1024, "In Base64, instead of a password")
            .map(ApiField::base64);
    private static final ApiField<String> ALGORITHM =
            ApiField.shortText("hashing_algorithm", "Of password_hash").orElse(RABBITMQ_ALGORITHM);

    public static final List<ApiField<?>> FIELDS = List.of(PASSWORD, HASH, ALGORITHM, TAGS);
    public static final JsonShape<User> SHAPE = new JsonShape<User>()
            .text("name", User::name)
            .text(
                    "password_hash",
                    user -> Base64.getEncoder().encodeToString(user.password().bytes()))
            .text("hashing_algorithm", user -> user.password().algorithm())
            .json("tags", user -> Json.texts(user.tags()))
            .json("limits", user -> Json.object());

    public static UserDefinition read(String name, JsonInput given) {
        if (given.has(PASSWORD) && given.has(HASH)) {
            throw given.invalid(HASH, "cannot be given together with a password");
        }
        PasswordHash hash = given.has(HASH) ? PasswordHash.imported(given.get(ALGORITHM), given.get(HASH)) : null;
        return new UserDefinition(name, given.get(TAGS), given.find(PASSWORD), hash);
    }

    public boolean isAdministrator() {
        return ADMINISTRATOR.allows(tags);
    }

    /** Slow if a password was given. */
    public UserDefinition hashed() {
        if (password == null) {
            return this;
        }
        return new UserDefinition(
                name, tags, null, password.isEmpty() ? PasswordHash.NONE : PasswordHash.of(password, RANDOM));
    }

    /** Call it only on the result of {@link #hashed}. Returns whether the user is new. */
    public boolean save(AccountAdmin accounts) {
        User former = accounts.findUser(name);
        return accounts.save(
                new User(name, requireNonNullElse(hash, former == null ? PasswordHash.NONE : former.password()), tags));
    }

    /** For the audit log, and so without the password. */
    @Override
    public String toString() {
        return "tags " + tags + (password == null && hash == null ? "" : ", password set");
    }

    static List<String> readTags(JsonNode value, String place) {
        JsonNode array =
                value.isTextual() ? Json.texts(List.of(value.textValue().split(",", -1))) : value;
        return TAG_ARRAY.reader().read(array, place).stream()
                .map(String::strip)
                .filter(tag -> !tag.isEmpty())
                .distinct()
                .toList();
    }
}
