package dev.waypost.broker.webhook;

import java.util.regex.Pattern;

/**
 * One entry of the webhook allow-list: a URL and everything below its path.
 *
 * @param subdomains whether the host began with {@code *.}, and so stands for its subdomains
 */
public record AllowListEntry(WebhookUrl prefix, boolean subdomains) {
    private static final Pattern WILDCARD = Pattern.compile("^(\\w+://)\\*\\.");

    public static AllowListEntry parse(String entry) {
        String url = WILDCARD.matcher(entry).replaceFirst("$1");
        WebhookUrl prefix = WebhookUrl.parse(url);
        if (prefix.query() != null || prefix.path().contains("*")) {
            throw new IllegalArgumentException("must have no query and no '*' in its path: it allows all below it");
        }
        return new AllowListEntry(prefix, !url.equals(entry));
    }

    public boolean allows(WebhookUrl destination) {
        String folder = prefix.path().endsWith("/") ? prefix.path() : prefix.path() + "/";
        return destination.secure() == prefix.secure()
                && destination.port() == prefix.port()
                && (subdomains
                        ? destination.host().endsWith("." + prefix.host())
                        : destination.host().equals(prefix.host()))
                && (destination.path() + "/").startsWith(folder);
    }
}
