package dev.waypost.store.disk;

/** Damage to a file of the data folder. A missing file has offset 0. */
public record FileFault(String file, long offset, String finding) {
    /** The file's name without its folder. */
    public String fileName() {
        return file.replaceFirst(".*[/\\\\]", "");
    }

    public String message() {
        return "%s is damaged at offset %d: %s".formatted(file, offset, finding);
    }
}
