package dev.waypost.store.disk;

import java.nio.file.Path;

/** Where a data folder keeps its shards: the first in the folder itself, and each other in a folder inside it. */
public final class ShardFolders {
    static final String NAME_PATTERN = "shard-[1-9]\\d?";

    private ShardFolders() {}

    public static Path of(Path dataFolder, int shard) {
        return dataFolder.resolve(prefixOf(shard));
    }

    /** What goes before the name of a shard's file, in a backup or a report. */
    public static String prefixOf(int shard) {
        return shard == 0 ? "" : "shard-" + shard + "/";
    }

    public static boolean isName(String name) {
        return name.matches(NAME_PATTERN);
    }

    /** One more than the highest shard that has a folder. */
    public static int countIn(Disk dataFolder) {
        return 1
                + dataFolder.list().stream()
                        .filter(ShardFolders::isName)
                        .mapToInt(ShardFolders::numberIn)
                        .max()
                        .orElse(0);
    }

    /** The shard of a file whose name has its {@linkplain #prefixOf prefix}. */
    public static int shardOf(String file) {
        String folder = file.substring(0, Math.max(0, file.indexOf('/')));
        return isName(folder) ? numberIn(folder) : 0;
    }

    private static int numberIn(String folder) {
        return Integer.parseInt(folder.substring(folder.indexOf('-') + 1));
    }
}
