package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.definition.Policy;
import java.util.List;

/** Policies. A change is answered once it has reached every queue and exchange. */
public interface PolicyAdmin {
    int MAX_POLICIES_PER_HOST = 1000;

    List<Policy> all();

    /** Returns whether the policy is new. */
    boolean save(Policy policy);

    /**
     * Saves policies of one host as one change. If they were saved one by one, a policy with a tight limit could
     * drop messages before the policy that outranks it arrives.
     *
     * @return how many of the policies are new
     */
    int saveAll(String hostName, List<Policy> changed);

    /** Returns whether there was such a policy. */
    boolean delete(String host, String name);
}
