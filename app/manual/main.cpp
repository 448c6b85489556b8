// Part of the build: writes the man page and the bash completion from the options, so that neither can fall behind.
#include <cstdio>
#include <fstream>
#include <sstream>
#include <utility>

#include "../options.hpp"
#include "../text.hpp"

namespace meshweld::app {
namespace {

std::string roff(std::string_view text) {
  std::string out;
  for (const char c : text) out += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string(1, c);
  return out;
}

/// Indented lines keep their layout, and the others flow.
std::string paragraphs(const std::string& text) {
  std::string out;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    out += line.empty() ? ".PP\n" : line[0] == ' ' ? ".nf\n" + roff(line) + "\n.fi\n" : roff(line) + "\n";
  return out;
}

std::string man_page(const std::vector<CommandHelp>& commands) {
  std::string page =
      ".TH MESHWELD 1 \"\" \"meshweld " + std::string(version()) +
      "\"\n.SH NAME\nmeshweld \\- merge duplicate and near-duplicate mesh vertices\n.SH SYNOPSIS\n.nf\n" +
      roff(commands[0].usage) + "\n.fi\n";
  for (const CommandHelp& command : commands) {
    page += (command.name.empty() ? ".SH DESCRIPTION\n" : ".SH meshweld " + command.name + "\n") +
            roff(command.summary) + "\n";
    std::string group;
    for (const CommandHelp::Option& option : command.options) {
      if (std::exchange(group, option.group) != option.group) page += ".SS " + roff(group) + "\n";
      page += ".TP\n\\fB" + roff(join(option.names)) + "\\fR" +
              (option.value.empty() ? "" : " \\fI" + roff(option.value) + "\\fR") + "\n" + roff(option.text) + "\n";
    }
    page += ".SS Examples\n" + paragraphs(command.footer.substr(command.footer.find('\n') + 1));
  }
  return page +
         ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf it is set and not empty, nothing is printed in colour.\n"
         ".SH SEE ALSO\nThe full manual, with the JSON keys, is in share/doc/meshweld/docs under the prefix of the "
         "installation.\n";
}

/// The words to offer for an option's value: those that its shape spells out.
std::string choices(const CommandHelp::Option& option) {
  if (option.value == "EXT") return "obj ply stl off 3mf gltf glb dae";
  if (option.names.back() == "--ignore") return "normal uv color all";
  std::string words;
  std::istringstream shapes(option.value.substr(0, option.value.find('[')));
  for (std::string shape; std::getline(shapes, shape, '|');) words += shape == lower(shape) ? shape + " " : "";
  return words;
}

std::string completion(const std::vector<CommandHelp>& commands) {
  std::string script =
      "# bash completion for meshweld\n_meshweld() {\n  local word=$2 previous=$3 options words=\n  case "
      "${COMP_WORDS[1]} in\n";
  for (auto command = commands.rbegin(); command != commands.rend(); ++command) {
    std::vector<std::string> names;
    script += "    " + (command->name.empty() ? "*" : command->name) + ")\n      case $previous in\n";
    for (const CommandHelp::Option& option : command->options) {
      names.push_back(option.names.back());
      if (option.value.empty() || option.value.starts_with("FILE")) continue;
      const std::string source = option.value == "DIR" ? "-d" : "-W '" + choices(option) + "'";
      script += "        " + join(option.names, " | ") + ") mapfile -t COMPREPLY < <(compgen " + source +
                " -- \"$word\"); return ;;\n";
    }
    script += "      esac\n      options='" + join(names, " ") + "' ;;\n";
  }
  return script + R"(  esac
  if [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
  else
    [[ $COMP_CWORD != 1 ]] || words='info diff'
    mapfile -t COMPREPLY < <(compgen -W "$words" -f -- "$word")
  fi
}
complete -o filenames -F _meshweld meshweld
)";
}

}  // namespace
}  // namespace meshweld::app

int main(int argc, char** argv) try {
  using namespace meshweld::app;
  if (argc != 3) throw std::runtime_error("usage: meshweld_manual MAN_PAGE COMPLETION");
  const auto commands = describe_commands();
  const bool written = (std::ofstream(argv[1]) << man_page(commands)).flush() &&
                       (std::ofstream(argv[2]) << completion(commands)).flush();
  if (!written) throw std::runtime_error("cannot write the man page or the completion");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
