package dev.waypost.http.server;

import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import java.util.Map;

/**
 * Protects against cross-site request forgery. A SameSite cookie is not enough, because a browser also adds its cached
 * Basic credentials to requests that another site's page sends.
 */
public final class CrossSiteCheck {
    /** No other site can have a browser send this, since no preflight is ever granted. */
    public static final String CONSOLE_HEADER = "X-Waypost-Console";

    private CrossSiteCheck() {}

    static void check(HttpRoute route, Map<String, String> headers) {
        boolean isPublicPage =
                route.access() == AccessLevel.ANYONE && route.method().equals("GET");
        if (!isPublicPage && isForeign(headers)) {
            throw new HttpError(403, "forbidden", "requests from other sites are refused");
        }
    }

    private static boolean isForeign(Map<String, String> headers) {
        String site = headers.get("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        // Browsers send Sec-Fetch-Site only to HTTPS and loopback, but an Origin with everything that is not a GET.
        String origin = headers.get("Origin");
        return origin != null
                && !headers.containsKey(CONSOLE_HEADER)
                && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(headers.get("Host"));
    }
}
