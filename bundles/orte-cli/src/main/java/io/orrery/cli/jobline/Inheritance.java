package io.orrery.cli.jobline;

import io.orrery.support.TextFile;
import java.util.Set;
import java.util.TreeSet;

/** Which of the launcher's variables a program gets: only these, or all but these. */
record Inheritance(boolean allBut, Set<String> names) {
    static final Inheritance ALL = new Inheritance(true, Set.of());
    static final Inheritance NONE = new Inheritance(false, Set.of());

    static Inheritance only(String list) {
        return new Inheritance(false, Set.copyOf(TextFile.words(list.replace(',', ' '))));
    }

    Inheritance without(Set<String> withheld) {
        var changed = new TreeSet<>(names);
        if (allBut) {
            changed.addAll(withheld);
        } else {
            changed.removeAll(withheld);
        }
        return new Inheritance(allBut, changed);
    }

    /** Returns what either gets. */
    Inheritance or(Inheritance other) {
        var listed = new TreeSet<>(names);
        listed.addAll(other.names);
        boolean open = allBut || other.allBut;
        listed.removeIf(name -> open && (includes(name) || other.includes(name)));
        return new Inheritance(open, listed);
    }

    private boolean includes(String name) {
        return names.contains(name) != allBut;
    }

    /** Returns the value of {@code odls_base_inherited_envars}, where an empty one would mean the default. */
    String toValue() {
        if (names.isEmpty()) {
            return allBut ? "*" : ",";
        }
        return (allBut ? "^" : "") + String.join(",", new TreeSet<>(names));
    }
}
