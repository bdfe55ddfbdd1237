package io.orrery.grpcomm;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** The tree along which daemons are linked. They are numbered from 0, the head, and a parent's number is lower. */
@ProviderType
public interface RoutingTree {
    int size();

    /** Returns -1 for the head. */
    int parentOf(int daemon);

    /** Returns them ascending. */
    List<Integer> childrenOf(int daemon);
}
