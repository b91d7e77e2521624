package dev.waypost.store.disk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a data folder from the machine's other users, whatever the umask: it holds bodies, password hashes and
 * webhooks' secrets. A file system without POSIX modes is left to its own access rules.
 */
final class OwnerOnlyAccess {
    private static final Logger LOG = LoggerFactory.getLogger(OwnerOnlyAccess.class);
    private static final Set<PosixFilePermission> FOLDER = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> FILE = PosixFilePermissions.fromString("rw-------");
    private static final Pattern OWN_NAME = Pattern.compile(
            "(checkpoint|journal-\\d|index-\\d|torn-\\d)[\\w.]*|synced|lock|cluster|" + ShardFolders.NAME_PATTERN);
    private static final int STICKY = 01000;

    private OwnerOnlyAccess() {}

    static FileChannel open(Path file, OpenOption... options) throws IOException {
        return FileChannel.open(file, Set.of(options), attributes(file, FILE));
    }

    static void createFolder(Path folder) throws IOException {
        Files.createDirectories(folder, attributes(folder, FOLDER));
    }

    /** Restricts a folder that was made by hand or by an earlier version. Foreign files are left alone. */
    static void restrict(Path folder, List<String> names) {
        if (!hasModes(folder)) {
            return;
        }
        try {
            for (String name : names) {
                if (OWN_NAME.matcher(name).matches()) {
                    restrictTree(folder.resolve(name));
                }
            }
            // A sticky folder, such as /tmp, is meant to be shared.
            if (((int) Files.getAttribute(folder, "unix:mode") & STICKY) == 0) {
                removeOthers(folder);
            }
        } catch (IOException | UncheckedIOException refused) {
            // A mounted volume often belongs to root. The files that are made in it are private all the same.
            LOG.warn("cannot take other users' access from the data folder {}: {}", folder, refused.toString());
        }
    }

    static boolean hasModes(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("unix");
    }

    private static void restrictTree(Path root) throws IOException {
        try (Stream<Path> tree = Files.walk(root)) {
            for (Path path : tree.filter(each -> !Files.isSymbolicLink(each)).toList()) {
                removeOthers(path);
            }
        }
    }

    private static void removeOthers(Path path) throws IOException {
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(path);
        if (permissions.retainAll(FOLDER)) {
            Files.setPosixFilePermissions(path, permissions);
        }
    }

    private static FileAttribute<?>[] attributes(Path path, Set<PosixFilePermission> permissions) {
        return hasModes(path)
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(permissions)}
                : new FileAttribute<?>[0];
    }
}
