package io.orrery.cli.jobline;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.cli.Terminal;
import io.orrery.support.Dialect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Lines that Open MPI's or Hydra's launcher takes, beside tidy ones that mean the same. */
class UntidyLinesTest {
    private final Terminal terminal = new Terminal();

    /** An underscore that stands alone is an empty word, and a tilde is a blank. */
    private List<Object> meaning(String words) {
        String[] arguments = Stream.of(words.split(" +"))
                .map(word -> word.equals("_") ? "" : word.replace('~', ' '))
                .toArray(String[]::new);
        JobSpec job = new JobLineParser(CompatLine.options("mpirun", Dialect.OPENMPI))
                .parse(new JobLine(terminal.type(Path.of("/"), arguments), Dialect.OPENMPI))
                .toJob()
                .build();
        var meaning = new ArrayList<Object>(List.of(job.parameters(), job.timeout()));
        for (Program program : job.programs()) {
            meaning.add(List.of(
                    program.command(),
                    program.ranks(),
                    program.directory(),
                    program.hosts().list(),
                    program.variables(),
                    program.parameters()));
        }
        return meaning;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            --bind-to core --bind-to none a                      | --bind-to none a                | 'none' holds
            --bind-to core a : --bind-to none b                  | --bind-to none a : b            | 'none' holds
            --mca hwloc_base_binding_policy none a : -bind-to core b | --bind-to core a : b        | 'core' holds
            --oversubscribe --mca rmaps_base_oversubscribe 1 a   | --oversubscribe a               |
            --gmca orte_tag_output yes --tag-output a            | --tag-output a                  |
            --mca btl self --mca btl self a                      | --mca btl self a                |
            --mca btl "self,tcp" a                               | --mca btl self,tcp a            |
            --mca btl self a : b                                 | --mca btl self a : --mca btl self b |
            --mca ras ^tm --prtemca plm ssh a                    | --mca ras ^pbs --gmca plm rsh a |
            --mca plm isolated a                                 | --mca plm _ a                   | ignored isolated
            --map-by node --map-by core a                        | --map-by core a                 | the last one holds
            --map-by node -N 3 a                                 | --map-by node a                 | ignored --npernode
            -bynode -npernode 3 a                                | -N 3 a                          | ignored --bynode
            --bynode --map-by node a                             | --map-by node a                 |
            -N 2 --map-by :OVERSUBSCRIBE a                       | --map-by ppr:2:node:OVERSUBSCRIBE a |
            --map-by socket:PE=2,span a                          | --map-by socket:span:PE=2 a     |
            --map-by ppr:2:numa:inherit --rank-by fill a         | --map-by ppr:2:numa --rank-by numa:fill a |
            -ppn 2 -map-by numa -bind-to core a                  | -ppn 2 -bind-to core --gmca hwloc_base_binding_order numa a |
            -map-by core:4 -bind-to core a                       | --bind-to core --gmca hwloc_base_binding_order core:4 a |
            -map-by none -bind-to l2dcache a                     | --bind-to l2cache a             |
            : -n 1 a : : b :                                     | -n 1 a : b                      |
            a : -genv V 1 b                                      | -x V=1 a : -x V=1 b             |
            -genv V 1 : a                                        | -x V=1 a                        |
            -np ~2 a : -np 3.0 b                                 | -n 2 a : -n 3 b                 |
            -wdir _ a                                            | a                               | ignored --wdir
            --timeout 5 --timeout -1 a                           | a                               |
            --timeout 1:00:05 a                                  | --timeout 3605 a                |
            -qv a                                                | -q -v a                         |
            -machinelist h a                                     | --host h a                      |
            -genvnone -envall a                                  | a                               |
            -envlist A a : -envlist B b                          | -genvlist A,B a : b             | one list
            -envnone a : -envexcl A b                            | --unset-env A a : b             | one list
            --prepend-env HOME[;] x --append-env HOME y a        | -x HOME=x;/home/me:y a          |
            --output tag-fullname:raw a                          | --tag-output a                  | took tag-fullname:raw as tag
            """)
    void meansWhatTheTidyOneDoes(String untidy, String tidy, String warning) {
        List<Object> expected = meaning(tidy);
        assertThat(terminal.errors).isEmpty();

        assertThat(meaning(untidy)).isEqualTo(expected);
        if (warning == null) {
            assertThat(terminal.errors).isEmpty();
        } else {
            assertThat(terminal.errors).singleElement().asString().contains(warning);
        }
    }
}
