package dev.waypost.store.disk;

/** Something wrong with a file of the data folder. A file that is missing is at fault from offset 0. */
public record Fault(String file, long offset, String finding) {
    public String sentence() {
        return "%s is damaged at offset %d: %s".formatted(file, offset, finding);
    }
}
