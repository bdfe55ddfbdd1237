package io.orrery.cli.manual;

import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.support.TextFile;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Completion scripts. Each finds the command, steps over options and their operands, and stops at the program. */
final class Completions {
    private Completions() {}

    static String bash(List<OptionTable<?>> commands) {
        return "# shellcheck shell=bash\n" + tables(commands, option -> option.spellings().stream()) + """
                _orrery() {
                    local -a words=("${COMP_WORDS[@]:1:COMP_CWORD-1}") offers
                    local offer
                    COMPREPLY=()
                    _orrery_offers "$2" "${words[@]}"
                    for offer in "${offers[@]}"; do [[ $offer != "$2"* ]] || COMPREPLY+=("$offer"); done
                }

                complete -o default -F _orrery orrery
                """;
    }

    static String zsh(List<OptionTable<?>> commands) {
        return "#compdef orrery\n"
                + tables(
                        commands, option -> option.spellings().stream().map(spelling -> spelling + ":" + option.help()))
                + """
                local -a offers
                _orrery_offers "$PREFIX" "${(@)words[2,CURRENT-1]}"
                if ((${#offers})); then _describe orrery offers; else _files; fi
                """;
    }

    /** Returns the functions that both shells run. */
    private static String tables(List<OptionTable<?>> commands, Function<Option<?>, Stream<String>> offers) {
        var subcommands = new LinkedHashMap<String, Set<String>>();
        var options = new StringBuilder();
        var operands = new TreeMap<Integer, Set<String>>();
        for (OptionTable<?> command : commands) {
            String above = "";
            for (String word : TextFile.words(command.usage().name())) {
                subcommands
                        .computeIfAbsent(above, first -> new LinkedHashSet<>())
                        .add(word);
                above += " " + word;
            }
            options.append(branch(above, command.listed().stream().flatMap(offers)));
            for (Option<?> option : command.listed()) {
                if (!option.operands().isEmpty()) {
                    option.spellings()
                            .forEach(spelling -> operands.computeIfAbsent(
                                            option.operands().size(), first -> new TreeSet<>())
                                    .add(spelling.replaceFirst("^--?", "")));
                }
            }
        }
        var skips = new StringBuilder();
        operands.forEach((count, names) -> skips.append("                ")
                .append(String.join("|", names))
                .append(") skip=")
                .append(count)
                .append(" ;;\n"));
        return """
                # Generated from the option tables by docs/generate.

                _orrery_commands() {
                    offers=()
                    case $1 in
                %s    esac
                }

                _orrery_options() {
                    case $1 in
                %s    esac
                }

                # Sets offers, given the word so far and those before it. None stands for the names of files.
                _orrery_offers() {
                    local typed=$1 command='' skip=0 in_program='' word
                    shift
                    _orrery_commands ''
                    for word; do
                        if ((${#offers[@]})); then
                            command="$command $word"
                            _orrery_commands "$command"
                        elif ((skip)); then
                            skip=$((skip - 1))
                        elif [[ $word == : ]]; then
                            in_program=''
                        elif [[ -z $in_program && $word == -* ]]; then
                            word=${word#-}
                            case ${word#-} in
                %s            esac
                        elif [[ $command == ' run' || $command == ' submit' || $command == ' plan' ]]; then
                            in_program=yes
                        fi
                    done
                    if [[ $typed == -* && -z $in_program ]] && ((skip == 0)); then _orrery_options "$command"; fi
                }

                """.formatted(
                        subcommands.entrySet().stream()
                                .map(level -> branch(level.getKey(), level.getValue().stream()))
                                .collect(Collectors.joining()),
                        options,
                        skips);
    }

    private static String branch(String command, Stream<String> offers) {
        return offers.map(offer -> "'" + offer.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" ", "    '" + command + "') offers=(", ") ;;\n"));
    }
}
