package dev.waypost.http.json;

/** Invalid input in a request or a file. The message names the field and the cause. */
public sealed class BadInput extends RuntimeException {
    public BadInput(String message) {
        super(message, null, false, false);
    }

    /** Such as {@code 'limit' must be a whole number}. The value is never repeated, since it may be a secret. */
    public static BadInput at(String place, String complaint) {
        return new BadInput(describe(place, complaint));
    }

    /** A value that is well formed, but beyond a limit of this broker. */
    public static final class TooLarge extends BadInput {
        TooLarge(String place, String complaint) {
            super(describe(place, complaint));
        }
    }

    private static String describe(String place, String complaint) {
        return "'" + place + "' " + complaint;
    }
}
