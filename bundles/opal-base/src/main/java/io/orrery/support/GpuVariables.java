package io.orrery.support;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The variables by which GPU run-times are told which GPUs there are. */
public final class GpuVariables {
    public static final String OWN_VARIABLE = "ORRERY_GPUS";
    public static final String TILE_MODE = "ZE_FLAT_DEVICE_HIERARCHY";

    public static final String CUDA = "CUDA_VISIBLE_DEVICES";
    public static final String ROCR = "ROCR_VISIBLE_DEVICES";
    public static final String HIP = "HIP_VISIBLE_DEVICES";
    public static final String LEVEL_ZERO = "ZE_AFFINITY_MASK";

    /** In the order in which they count where the maker is not known. */
    public static final List<String> LISTS = List.of(CUDA, ROCR, HIP, LEVEL_ZERO, "GPU_DEVICE_ORDINAL");

    private GpuVariables() {}

    /** Returns the lists that the user has exported for all nodes. Inside a scheduler's job there are none: each node has what it was given. */
    public static Map<String, String> exportedIn(Map<String, String> environment) {
        var exported = new HashMap<String, String>();
        for (String name : LISTS) {
            if (environment.containsKey(name)) {
                exported.put(name, environment.get(name));
            }
        }
        return exported.isEmpty() || BatchJobs.allocationOf(environment).isEmpty() ? exported : Map.of();
    }
}
