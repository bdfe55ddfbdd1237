package io.orrery.support;

/** A service by which the launcher installs built-in components only when they are wanted. Each takes a few ms. */
public interface BuiltInComponents {
    /** Installs those of one framework, or the one bundle of this name. Repeating it does nothing. */
    void install(String framework);

    void installAll();

    /** Lets a site's bundle import the packages of Orrery and the JDK. The built-in ones have them on the class path. */
    void installExports();
}
