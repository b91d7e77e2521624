package dev.waypost.bus.internal.input;

/** AMQP's topic patterns: {@code *} is one word, and {@code #} any number. */
public final class TopicPatterns {
    private TopicPatterns() {}

    /** Whether some topic matches both patterns. A topic is a pattern that matches only itself. */
    public static boolean overlap(String first, String second) {
        String[] a = first.split("\\.", -1);
        String[] b = second.split("\\.", -1);
        // Whether the words from i on and the words from j on can stand for the same.
        var agree = new boolean[a.length + 2][b.length + 2];
        for (int i = a.length; i >= 0; i--) {
            for (int j = b.length; j >= 0; j--) {
                if ((i < a.length && a[i].equals("#")) || (j < b.length && b[j].equals("#"))) {
                    agree[i][j] = agree[i + 1][j] || agree[i][j + 1];
                } else if (i < a.length && j < b.length) {
                    agree[i][j] = agree[i + 1][j + 1] && (a[i].equals("*") || b[j].equals("*") || a[i].equals(b[j]));
                } else {
                    agree[i][j] = i == a.length && j == b.length;
                }
            }
        }
        return agree[0][0];
    }
}
