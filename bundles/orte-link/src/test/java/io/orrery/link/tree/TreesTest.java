package io.orrery.link.tree;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.grpcomm.RoutingTree;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.lang.reflect.Proxy;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class TreesTest {
    private static String children(RoutingTree tree) {
        return IntStream.range(0, 4).mapToObj(tree::childrenOf).toList().toString();
    }

    @Test
    void shapesAreThoseOfOpenMpi() {
        assertThat(children(new Trees.Radix(7, 2))).isEqualTo("[[1, 2], [3, 5], [4, 6], []]");
        assertThat(children(new Trees.Binomial(8))).isEqualTo("[[1, 2, 4], [3, 5], [6], [7]]");
    }

    private static Settings settings(boolean radixIsSet) {
        return (Settings) Proxy.newProxyInstance(
                TreesTest.class.getClassLoader(),
                new Class<?>[] {Settings.class},
                (proxy, method, arguments) ->
                        method.getName().equals("isSet") ? radixIsSet : ((Variable<?>) arguments[0]).defaultValue());
    }

    @Test
    void manyNodesGetANarrowTreeUnlessTheRadixIsSet() {
        assertThat(Trees.of(settings(false), 1024).childrenOf(0)).hasSize(64);
        assertThat(Trees.of(settings(false), 1025).childrenOf(0)).hasSize(10);
        assertThat(Trees.of(settings(true), 1025).childrenOf(0)).hasSize(64);
    }

    @Property(seed = "1", tries = 300)
    void parentsAndChildrenAgreeAndEveryDaemonIsReached(
            @ForAll @IntRange(min = 1, max = 300) int size, @ForAll @IntRange(max = 20) int radix) {
        RoutingTree tree = radix == 0 ? new Trees.Binomial(size) : new Trees.Radix(size, radix);
        assertThat(Trees.subtree(tree, 0).cardinality()).isEqualTo(size);
        for (int daemon = 0; daemon < size; daemon++) {
            int parent = daemon;
            assertThat(tree.childrenOf(parent)).allMatch(child -> tree.parentOf(child) == parent);
        }
    }
}
