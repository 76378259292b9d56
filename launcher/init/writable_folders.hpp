#pragma once

#include "launcher/init/orders.hpp"

namespace box::init {

// Copies the image's files into the empty folders that --writable has put over them, or dies.
void fill_writable_folders(const Orders& orders);

}  // namespace box::init
