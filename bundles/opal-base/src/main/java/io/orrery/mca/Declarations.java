package io.orrery.mca;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** A service by which a bundle that is not a component declares frameworks and variables. */
@ConsumerType
public interface Declarations {
    List<Framework<?>> frameworks();

    List<Variable<?>> variables();
}
