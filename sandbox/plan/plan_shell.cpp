#include "sandbox/plan/plan_shell.hpp"

#include "profiles/shell.hpp"

namespace box::sandbox {
namespace {

bool runs_shell_server(const Plan& plan) {
  return plan.spec.server.identity == profiles::shell::kName && !plan.spec.exec;
}

std::string shell_note_of(const Plan& plan) {
  return profiles::shell::note_for(plan.spec.server.options.apt);
}

}  // namespace

void add_shell_note(Plan& plan) {
  if (!runs_shell_server(plan)) return;
  // Only mcp-box writes the description, so --env can't set this variable.
  std::erase_if(plan.spec.variables, [](const launcher::Variable& variable) {
    return variable.name == profiles::shell::kNoteVariable;
  });
  const std::string note = shell_note_of(plan);
  if (!note.empty()) plan.spec.variables.push_back({profiles::shell::kNoteVariable, note});
}

void upgrade_locked_offer(const Plan& plan, policy::Offer& offer) {
  if (runs_shell_server(plan)) profiles::shell::upgrade_description(offer, shell_note_of(plan));
}

void upgrade_pinned_offer(const Plan& plan, policy::Offer& offer) {
  if (runs_shell_server(plan)) profiles::shell::refresh_description(offer, shell_note_of(plan));
}

}  // namespace box::sandbox
