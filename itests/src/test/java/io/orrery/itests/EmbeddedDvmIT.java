package io.orrery.itests;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import java.util.Map;

/** The contract, for a program's own machine. */
class EmbeddedDvmIT extends DvmContract {
    @Override
    Dvm start(String name, Map<String, String> parameters) {
        DvmSpec spec = DvmSpec.on(Hosts.of("localhost:4")).withName(name);
        for (Map.Entry<String, String> parameter : parameters.entrySet()) {
            spec = spec.withParameter(parameter.getKey(), parameter.getValue());
        }
        return orrery.start(spec);
    }
}
