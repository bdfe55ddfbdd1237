package io.orrery.support;

import io.orrery.base.ProblemException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Locale;

/** Turns exceptions into the few words that a message needs. */
public final class Reasons {
    private Reasons() {}

    /** JNA's first line repeats the library's name, and its second is what dlopen said. */
    public static String ofLinking(UnsatisfiedLinkError error) {
        List<String> lines = String.valueOf(error.getMessage()).lines().toList();
        return lines.isEmpty() ? "" : lines.get(Math.min(1, lines.size() - 1));
    }

    public static String of(Throwable error) {
        if (error instanceof NoSuchFileException) {
            return "no such file or directory";
        }
        if (error instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (error instanceof FileAlreadyExistsException exists) {
            return exists.getFile() + " already exists";
        }
        if (error instanceof FileSystemException system && system.getReason() != null) {
            return system.getReason().toLowerCase(Locale.ROOT);
        }
        String message = error.getMessage();
        boolean selfExplaining = error instanceof IOException || error instanceof ProblemException;
        return message != null && selfExplaining ? message : error.toString();
    }
}
