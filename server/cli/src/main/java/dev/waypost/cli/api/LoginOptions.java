package dev.waypost.cli.api;

import static dev.waypost.cli.api.BrokerCredentials.GUEST;
import static picocli.CommandLine.ScopeType.INHERIT;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.TextFile;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for the broker's address and the login. None takes a password, which would show in the process list. */
final class LoginOptions {
    private static final String DEFAULT_URL = "http://127.0.0.1:15672";

    @Option(
            names = "--url",
            paramLabel = "URL",
            scope = INHERIT,
            order = 100,
            description = "The broker's HTTP address. Default: " + DEFAULT_URL)
    private @Nullable String url;

    @Option(
            names = "--user",
            paramLabel = "NAME",
            scope = INHERIT,
            order = 101,
            description = "Who calls. Default: guest")
    private @Nullable String user;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            scope = INHERIT,
            order = 102,
            description = "A file that holds that user's password.")
    private @Nullable String passwordFile;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            scope = INHERIT,
            order = 103,
            description = "For https: the authorities to trust, in PEM.")
    private @Nullable String caFile;

    @Option(
            names = "--cert-file",
            paramLabel = "FILE",
            scope = INHERIT,
            order = 104,
            description = "For https: a client certificate, in PEM.")
    private @Nullable String certFile;

    @Option(
            names = "--key-file",
            paramLabel = "FILE",
            scope = INHERIT,
            order = 105,
            description = "That certificate's private key, in PEM.")
    private @Nullable String keyFile;

    ApiClient api(Terminal terminal) {
        String address = OptionValue.of(ClientVariable.URL, url, terminal)
                .map(LoginOptions::address)
                .orElse(DEFAULT_URL);
        return apis(List.of(address), "--url", terminal).get(0);
    }

    /** The same login at several brokers, whose addresses another flag gave. */
    List<ApiClient> apisAt(String flag, List<String> urls, Terminal terminal) {
        if (url != null) {
            throw CommandFailure.usage("give either --url or " + flag);
        }
        return apis(
                urls.stream().map(text -> address(new OptionValue(text, flag))).toList(), flag, terminal);
    }

    private List<ApiClient> apis(List<String> addresses, String flag, Terminal terminal) {
        String name = OptionValue.of(ClientVariable.USER, user, terminal)
                .map(OptionValue::text)
                .orElse(GUEST);
        Optional<OptionValue> authorities = OptionValue.of(ClientVariable.CA_FILE, caFile, terminal);
        Optional<OptionValue> certificate = OptionValue.of(ClientVariable.CERT_FILE, certFile, terminal);
        Optional<OptionValue> key = OptionValue.of(ClientVariable.KEY_FILE, keyFile, terminal);
        if (!addresses.stream().allMatch(address -> address.matches("(?i)https:.*"))
                && (caFile != null || certFile != null)) {
            throw CommandFailure.usage("--ca-file and --cert-file need an https:// address in " + flag);
        }
        String password = password(name, terminal);
        SSLSocketFactory tls = ClientTls.sockets(authorities, certificate, key);
        return addresses.stream()
                .map(address -> new ApiClient(address, flag, name, password, tls))
                .toList();
    }

    private String password(String name, Terminal terminal) {
        return OptionValue.of(ClientVariable.PASSWORD_FILE, passwordFile, terminal)
                .map(file -> CommandFailure.reading(file.origin(), file.text(), TextFile::readPassword))
                .or(() -> terminal.variable(ClientVariable.PASSWORD.variable()))
                .or(() -> name.equals(GUEST) ? Optional.of(GUEST) : terminal.askSecret("Password of " + name))
                .orElseThrow(() -> CommandFailure.usage(
                        "user '%s' needs a password: give --password-file, or set WAYPOST_PASSWORD".formatted(name)));
    }

    private static String address(OptionValue url) {
        if (url.text().contains("@")) {
            throw CommandFailure.usage(url.origin() + " must hold no user or password; use --user and --password-file");
        }
        String example = DEFAULT_URL + " or https://broker.example.com:15672";
        return BrokerCredentials.address(url.origin(), url.text(), "(?i)https?", example)
                .toString();
    }
}
