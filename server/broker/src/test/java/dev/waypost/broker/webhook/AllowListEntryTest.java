package dev.waypost.broker.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Only text is compared here: nothing is called. */
class AllowListEntryTest {
    @ParameterizedTest
    @CsvSource({
        "https://hooks.example.com, https://hooks.example.com/any/path?token=1",
        "https://hooks.example.com/, HTTPS://Hooks.Example.COM:443",
        "https://hooks.example.com/orders, https://hooks.example.com/orders",
        "https://hooks.example.com/orders/, https://hooks.example.com/orders",
        "https://hooks.example.com/orders, https://hooks.example.com/orders/.new/a..b?next=../..",
        "https://hooks.example.com/büro, https://hooks.example.com/b%C3%BCro/1",
        "https://*.example.com, https://a.b.example.com/",
        "http://[::1]:8080, http://[::1]:8080/in",
    })
    void anEntryAllowsItsUrlAndWhatIsBelow(String entry, String url) {
        assertThat(AllowListEntry.parse(entry).allows(WebhookUrl.parse(url))).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "https://hooks.example.com, http://hooks.example.com:443",
        "https://hooks.example.com, https://hooks.example.com:8443",
        "https://hooks.example.com, https://hooks.example.com.example.org",
        "https://hooks.example.com, https://a.hooks.example.com",
        "https://hooks.example.com, https://example.org/https://hooks.example.com",
        "https://hooks.example.com, https://example.org?@hooks.example.com",
        "https://hooks.example.com/orders, https://hooks.example.com/orders-admin",
        "https://hooks.example.com/orders, https://hooks.example.com/?/orders",
        "https://*.example.com, https://example.com",
        "https://*.example.com, https://badexample.com",
        "http://127.0.0.1:8080, http://127.0.0.1:80",
        "http://127.0.0.1:8080, http://localhost:8080",
    })
    void anEntryAllowsNothingElse(String entry, String url) {
        assertThat(AllowListEntry.parse(entry).allows(WebhookUrl.parse(url))).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "https://hooks.example.com@example.org/, user",
        "https://hooks.example.com\\@example.org/, not a URL",
        "https://example.org#.example.com, fragment",
        "https://example.org%2f.example.com, host name",
        "https://hooks.example.com/orders/../admin, segment",
        "https://hooks.example.com/orders/%2E%2e/admin, segment",
        "https://hooks.example.com/orders/..;/admin, segment",
        "https://hooks.example.com/orders/..%2fadmin, segment",
        "https://hooks.example.com/orders/a%5C..%5c..%5cadmin, escaped",
        "https://hooks.example.com/orders/%252e%252e/admin, escaped",
        "https://hooks.example.com/a b, not a URL",
        "https://hooks.example.com:70000, port",
        "https:hooks.example.com, host name",
        "hooks.example.com, must begin with",
        "ftp://hooks.example.com, must begin with",
    })
    void aUrlThatCouldBeReadInTwoWaysIsRefused(String url, String reason) {
        assertThatThrownBy(() -> WebhookUrl.parse(url))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("example");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"*", "https://*", "https://a.*.example.com", "https://example.com/*", "https://example.com?a"})
    void anEntryThatWouldNotMeanWhatItSeemsToIsRefused(String entry) {
        assertThatThrownBy(() -> AllowListEntry.parse(entry)).isInstanceOf(IllegalArgumentException.class);
    }
}
