package io.orrery.pmix;

public enum Scope {
    INTERNAL, LOCAL, REMOTE, GLOBAL;
}
