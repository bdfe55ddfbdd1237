package io.orrery.plm.rsh;

import io.orrery.base.RawText;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.support.Programs;
import io.orrery.support.TextFile;
import io.orrery.support.VariableNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.osgi.service.component.annotations.Component;

/** Starts each daemon with ssh, or with another agent that takes a host and a shell command. */
@Component
@McaComponent(
        framework = "plm",
        component = "rsh",
        priority = RemoteShell.PRIORITY,
        variables = {
            VariableNames.PLM_RSH_AGENT,
            "orte_rsh_agent",
            VariableNames.PLM_RSH_ARGS,
            "plm_rsh_num_concurrent",
            "plm_rsh_no_tree_spawn"
        })
public final class RemoteShell implements DaemonLauncher {
    /** The last resort: a scheduler's own launcher cleans up what it starts. */
    static final int PRIORITY = 10;

    private static final Variable<String> AGENT = Variable.of(
                    VariableNames.PLM_RSH_AGENT,
                    ValueType.STRING,
                    "ssh : rsh",
                    "The command that logs in, with any options. Of several, separated by ' : ', the first that is on PATH")
            .withSynonym("orte_rsh_agent")
            .atLevel(2)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<String> ARGUMENTS = Variable.string(
                    VariableNames.PLM_RSH_ARGS, "More options for the agent, split at blanks")
            .atLevel(2)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<Integer> CONCURRENCY = Variable.of(
                    "plm_rsh_num_concurrent",
                    ValueType.intBetween(1, Integer.MAX_VALUE),
                    128,
                    "How many logins one daemon has under way at once")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<Boolean> NO_TREE = Variable.flag(
                    "plm_rsh_no_tree_spawn",
                    "Log in to every node from the head, where nodes cannot log in to each other")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);

    @Override
    public List<Variable<?>> variables() {
        return List.of(AGENT, ARGUMENTS, CONCURRENCY, NO_TREE);
    }

    @Override
    public Offer query(Settings settings) {
        return agent(settings).isEmpty()
                ? new Offer.Decline(AGENT + " is '" + settings.get(AGENT) + "', which is not on PATH")
                : new Offer.Accept(PRIORITY);
    }

    /** Returns the agent's words, the first as a full path; none if it is missing. */
    private static List<String> agent(Settings settings) {
        for (String choice : settings.get(AGENT).split("\\s:\\s|^\\s*:|(?<=^\\w{1,9}):")) {
            var words = new ArrayList<>(TextFile.words(choice));
            Optional<Path> program = words.isEmpty()
                    ? Optional.empty()
                    : Programs.find(words.get(0), settings.environment(), settings.directory());
            if (program.isPresent()) {
                words.set(0, RawText.of(program.get()));
                return words;
            }
        }
        return List.of();
    }

    @Override
    public List<Step> steps(Request request) {
        Settings settings = request.settings();
        var agent = new ArrayList<>(agent(settings));
        agent.addAll(TextFile.words(settings.get(ARGUMENTS)));
        if (agent.get(0).endsWith("/ssh")) {
            // Nobody could answer a prompt. Of two values ssh takes the first, so the user's own still hold.
            agent.addAll(List.of(
                    "-T",
                    "-o",
                    "BatchMode=yes",
                    "-o",
                    "ConnectTimeout=" + request.silenceLimit().toSeconds()));
        }
        if (agent.get(0).endsWith("/ssh") && request.needsDisplay()) {
            agent.add("-X");
        }
        var remote = new StringJoiner(" ", "exec /usr/bin/env ", "");
        request.variables().forEach((name, value) -> remote.add(quote(name + "=" + value)));
        request.daemon().forEach(word -> remote.add(quote(word)));

        var steps = new ArrayList<Step>();
        for (Target target : request.targets()) {
            var command = new ArrayList<>(agent);
            command.addAll(target.user().isEmpty() ? List.of() : List.of("-l", target.user()));
            command.addAll(List.of(target.host(), remote.toString()));
            steps.add(new Step(command, settings.environment(), List.of(target), "", Optional.empty(), line -> false));
        }
        return steps;
    }

    /** Good for sh, csh and fish. Only the installation's paths pass through a shell; a job's text never does. */
    private static String quote(String word) {
        return "'" + word.replaceAll("['!\\\\]", "'\\\\$0'") + "'";
    }

    @Override
    public boolean launchesAlongTree(Settings settings) {
        return !settings.get(NO_TREE);
    }

    @Override
    public int concurrency(Settings settings) {
        return settings.get(CONCURRENCY);
    }
}
