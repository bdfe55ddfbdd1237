package io.orrery.mca;

import static java.lang.annotation.ElementType.*;
import static java.lang.annotation.RetentionPolicy.*;

@org.osgi.service.component.annotations.ComponentPropertyType
@org.osgi.annotation.bundle.Capability(namespace="io.orrery.mca")
@java.lang.annotation.Retention(CLASS)
@java.lang.annotation.Target({TYPE})
public @interface McaComponent {
    public static final String NAMESPACE = "io.orrery.mca";
    public static final String PREFIX_ = "mca.";
    @org.osgi.annotation.bundle.Attribute
    public String framework();
    @org.osgi.annotation.bundle.Attribute
    public String component();
    @org.osgi.annotation.bundle.Attribute
    public int priority();
    @org.osgi.annotation.bundle.Attribute
    public String[] variables() default {};
    @org.osgi.annotation.bundle.Attribute
    public String[] whenSet() default {};
}
