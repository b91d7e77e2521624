package dev.waypost.cli.api;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.TextFile;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * The user, password and trust for one broker, for a command that talks to two and so cannot use {@link LoginOptions}.
 *
 * @param tls null for Java's own settings
 */
public record BrokerCredentials(
        String user, String password, @Nullable SSLSocketFactory tls) {
    static final String GUEST = "guest";

    /** {@code flag} is the option whose address named the user, such as {@code --from}. */
    public static BrokerCredentials of(
            String flag,
            @Nullable String user,
            @Nullable String passwordFile,
            @Nullable String caFile,
            Terminal terminal) {
        String name = user == null ? GUEST : user;
        String password = Optional.ofNullable(passwordFile)
                .map(file -> CommandFailure.reading(flag + "-password-file", file, TextFile::readPassword))
                .or(() -> name.equals(GUEST)
                        ? Optional.of(GUEST)
                        : terminal.askSecret("Password of %s at %s".formatted(name, flag)))
                .orElseThrow(() -> CommandFailure.usage(
                        "user '%s' needs a password: give %s-password-file".formatted(name, flag)));
        Optional<OptionValue> authorities = Optional.ofNullable(caFile).map(file -> new OptionValue(file, "--ca-file"));
        return new BrokerCredentials(
                name, password, ClientTls.sockets(authorities, Optional.empty(), Optional.empty()));
    }

    /** Parses a URI with this scheme or its TLS variant. */
    public static URI address(String flag, String text, String scheme) {
        return address(flag, text, scheme + "s?", "%s://HOST:PORT or %1$ss://HOST:PORT".formatted(scheme));
    }

    /** Errors do not repeat the text, which may hold a password. */
    static URI address(String origin, String text, String schemePattern, String example) {
        try {
            URI uri = new URI(text).parseServerAuthority();
            if (!String.valueOf(uri.getScheme()).matches(schemePattern)
                    || uri.getHost() == null
                    || uri.getPort() > 65_535
                    || uri.getQuery() != null
                    || uri.getFragment() != null) {
                throw CommandFailure.usage(origin + " must be like " + example);
            }
            return uri;
        } catch (URISyntaxException wrong) {
            throw CommandFailure.usage(origin + " is no valid address: " + wrong.getReason());
        }
    }

    public ApiClient api(String flag, String url) {
        if (address(flag, url, "http").getUserInfo() != null) {
            throw CommandFailure.usage(flag + " must hold no user or password");
        }
        return new ApiClient(url, flag, user, password, tls);
    }

    @Override
    public String toString() {
        return user;
    }
}
