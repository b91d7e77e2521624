package dev.waypost.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Stands in for bin/waypost, which would start a build inside this one. */
public final class ClassPathLauncher {
    private ClassPathLauncher() {}

    public static void install(Path folder) throws IOException {
        var launcher = Files.writeString(folder.resolve("waypost"), """
                #!/bin/sh
                exec '%s/bin/java' -XX:TieredStopAtLevel=1 -XX:+UseSerialGC $JAVA_OPTS -cp '%s' dev.waypost.cli.Main "$@"
                """.formatted(
                        System.getProperty("java.home"), System.getProperty("java.class.path")));
        Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwx------"));
        System.setProperty("waypost.launcher", launcher.toString());
    }
}
