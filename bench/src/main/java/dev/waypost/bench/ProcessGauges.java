package dev.waypost.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** A process's CPU time, memory and files, read from outside. All but the total CPU time need Linux or {@code jcmd}. */
public record ProcessGauges(ProcessHandle process) {
    /** Linux counts a thread's time in hundredths of a second. */
    private static final double TICKS_PER_SECOND = 100;

    /** User and system time together. */
    public double cpuSeconds() {
        return process.info()
                        .totalCpuDuration()
                        .orElseThrow(() -> new IllegalStateException("cannot read the CPU time of process " + process))
                        .toNanos()
                / 1e9;
    }

    /** By the first 15 characters of the threads' names, which is what Linux keeps. */
    public Map<String, Double> cpuSecondsByThread() throws IOException {
        Map<String, Double> seconds = new HashMap<>();
        for (Path thread : list("task")) {
            try {
                String stat = Files.readString(thread.resolve("stat"));
                String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
                long ticks = Long.parseLong(fields[11]) + Long.parseLong(fields[12]);
                String name = stat.substring(stat.indexOf('(') + 1, stat.lastIndexOf(')'));
                seconds.merge(name, ticks / TICKS_PER_SECOND, Double::sum);
            } catch (NoSuchFileException ended) {
                // The thread has ended since it was listed.
            }
        }
        return seconds;
    }

    /** Makes the JVM collect all garbage, and so pauses it. */
    public double liveHeapMebibytes() throws IOException, InterruptedException {
        return number("(?m)^Total +\\d+ +(\\d+)", jcmd("GC.class_histogram")) / 0x1p20;
    }

    /** Includes what Netty allocates outside the JVM's accounting. Needs {@link BrokerProcess#trackDirectMemory}. */
    public double directMebibytes() throws IOException, InterruptedException {
        return number("Other \\(reserved=\\d+KB, committed=(\\d+)KB", jcmd("VM.native_memory")) / 0x1p10;
    }

    public double residentMebibytes() throws IOException {
        return number("VmRSS:\\s+(\\d+) kB", Files.readString(proc("status"))) / 0x1p10;
    }

    /** Since its start, and not counting what the page cache had. */
    public double diskReadMebibytes() throws IOException {
        return number("read_bytes: (\\d+)", Files.readString(proc("io"))) / 0x1p20;
    }

    /** Since its start. Linux counts a page each time it becomes dirty, so again after each sync. */
    public double diskWrittenMebibytes() throws IOException {
        return number("(?m)^write_bytes: (\\d+)", Files.readString(proc("io"))) / 0x1p20;
    }

    /** Has the JVM's flight recorder note each write to a file, which slows the writes. */
    public void recordFileWrites() throws IOException, InterruptedException {
        jcmd("JFR.start name=writes settings=none +jdk.FileWrite#enabled=true +jdk.FileWrite#threshold=0ms");
    }

    /** The bytes written to each file since {@link #recordFileWrites}. The recording passes through {@code scratch}. */
    public Map<String, Long> takeFileWrites(Path scratch) throws IOException, InterruptedException {
        jcmd("JFR.stop name=writes filename=\"" + scratch.toAbsolutePath() + '"');
        Map<String, Long> bytes = new HashMap<>();
        for (RecordedEvent write : RecordingFile.readAllEvents(scratch)) {
            if (write.getEventType().getName().equals("jdk.FileWrite") && write.getString("path") != null) {
                bytes.merge(write.getString("path"), write.getLong("bytesWritten"), Long::sum);
            }
        }
        return bytes;
    }

    public int threads() throws IOException {
        return list("task").size();
    }

    /** Includes sockets. */
    public int openFiles() throws IOException {
        return list("fd").size();
    }

    private List<Path> list(String folder) throws IOException {
        try (Stream<Path> entries = Files.list(proc(folder))) {
            return entries.toList();
        }
    }

    private Path proc(String name) {
        return Path.of("/proc", Long.toString(process.pid()), name);
    }

    private String jcmd(String command) throws IOException, InterruptedException {
        return ExternalProgram.run(ExternalProgram.ofJdk("jcmd"), Long.toString(process.pid()), command);
    }

    private static double number(String pattern, String text) throws IOException {
        Matcher found = Pattern.compile(pattern).matcher(text);
        if (!found.find()) {
            throw new IOException("no %s in: %s".formatted(pattern, text));
        }
        return Double.parseDouble(found.group(1));
    }
}
