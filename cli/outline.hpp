// What a command declares, as data: the source of the manual pages and of shell completion.
#pragma once

#include <algorithm>

#include "command.hpp"

namespace warpwheel::cli {

class Outline final : private Syntax {
 public:
  struct Entry {
    std::vector<std::string> names;
    std::string value;  // empty for a flag
    std::string help;
    std::string section;

    bool is_option() const { return names[0].starts_with('-'); }
    /// Of a value such as plain|fmd, parted by blanks; else empty.
    std::string choices() const {
      std::string words = value.find('|') == std::string::npos ? "" : value;
      std::ranges::replace(words, '|', ' ');
      return words;
    }
  };

  explicit Outline(Command& command) : name(command.name()) {
    Context context;
    std::optional<std::string> stats_path;
    declare_all(command, *this, context, stats_path);
    add(command.has_own_h() ? "--help" : "-h,--help", "", "print the help");
  }

  std::string name;
  std::string summary;
  std::string examples;
  std::string usage;  // after the name and the options
  std::vector<Entry> entries;

 private:
  using Paths = std::vector<std::string>;

  void add(const char* names, const char* value, const char* help) {
    entries.push_back({split(names, ','), value, help, section_});
  }
  void add_input(const char* input, const char* help, const std::string& shown) {
    add(input, "", help);
    usage += ' ' + shown;
  }

  void describe(const char* own_summary, const char* own_examples) override {
    summary = own_summary;
    examples = own_examples;
  }
  void section(const char* title) override { section_ = title; }
  void input(const char* input, std::string& /*path*/, const char* help) override {
    add_input(input, help, input);
  }
  void inputs(const char* input, Paths& /*paths*/, const char* help) override {
    add_input(input, help, std::string(input) + "...");
  }
  void optional_inputs(const char* input, Paths& /*paths*/, const char* help) override {
    add_input(input, help, '[' + std::string(input) + "...]");
  }
  void output(std::string& path, const char* help) override {
    optional_output(path, help);
    usage += " -o OUT";
  }
  void optional_output(std::string& /*path*/, const char* help) override {
    add("-o,--output", "OUT", help);
  }
  void file(const char* names, std::string& /*path*/, const char* help) override {
    add(names, "FILE", help);
  }
  void files(const char* names, Paths& /*paths*/, const char* help) override {
    add(names, "FILE", help);
  }
  void flag(const char* names, bool& /*value*/, const char* help) override { add(names, "", help); }
  void action(const char* names, const char* help, std::function<void()> /*act*/) override {
    add(names, "", help);
  }
  void option(const char* names, const char* value, const char* help,
              std::function<void(const std::string&)> /*read*/) override {
    add(names, value, help);
  }

  std::string section_ = "Arguments";
};

}  // namespace warpwheel::cli
