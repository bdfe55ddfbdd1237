package io.orrery.mca;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.osgi.annotation.bundle.Attribute;
import org.osgi.annotation.bundle.Capability;
import org.osgi.service.component.annotations.ComponentPropertyType;

/**
 * Marks a Declarative Services component as a provider of a framework. The values become service properties, and a
 * capability in the manifest that lets the selector know the component without loading it.
 */
@ComponentPropertyType
@Capability(namespace = McaComponent.NAMESPACE)
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.TYPE)
public @interface McaComponent {
    /** Of the capability. */
    String NAMESPACE = "io.orrery.mca";

    /** Of the service properties. */
    String PREFIX_ = "mca.";

    /** The framework's name, such as {@code wireup}. */
    @Attribute
    String framework();

    /** The component's name in selection lists and variable names: lower case, with no comma. */
    @Attribute
    String component();

    /** The default priority. Users override it with {@code <framework>_<component>_priority}. */
    @Attribute
    int priority();

    /** The names, synonyms included, of what {@link Selectable#variables()} returns. */
    @Attribute
    String[] variables() default {};

    /**
     * Environment variables of which one must be set for the component to be of use. If none is, the selector declines
     * for it, and saves the time of loading it.
     */
    @Attribute
    String[] whenSet() default {};

    /**
     * Files of which one must exist for the component to be of use: absolute paths, or names of libraries, which are sought on {@code LD_LIBRARY_PATH} and in the system's
     * directories. If none does, the selector declines for it without loading it. The component must declare the switch {@code <framework>_<component>_enable}, which
     * decides in place of the files if it is set.
     */
    @Attribute
    String[] whenInstalled() default {};
}
