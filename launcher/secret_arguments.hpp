#pragma once

#include "launcher/spec.hpp"

// {secret:KEY} in a server's arguments stands for that secret's value, which only the init is told.
namespace box::launcher {

// Returns each KEY that the arguments mention.
Strings secrets_named_in(const Strings& arguments);

// Returns the spec's arguments with the values filled in. A missing secret leaves nothing.
Strings arguments_with_secrets(const Spec& spec);

}  // namespace box::launcher
