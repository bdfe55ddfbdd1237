package io.orrery.mca;

import org.osgi.annotation.versioning.ConsumerType;
import java.util.List;

/** A service by which a bundle that is not a component declares frameworks and variables. */
@ConsumerType
public interface Declarations {
    List<Framework<?>> frameworks();

    List<Variable<?>> variables();
}
