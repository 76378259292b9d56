#pragma once

#include "launcher/docker/engine_facts.hpp"
#include "launcher/placement.hpp"
