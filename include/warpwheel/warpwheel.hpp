// All of the C++ interface.
#pragma once

#include "warpwheel/align.hpp"
#include "warpwheel/corpus.hpp"
#include "warpwheel/device.hpp"
#include "warpwheel/error.hpp"
#include "warpwheel/files.hpp"
#include "warpwheel/index.hpp"
#include "warpwheel/matches.hpp"
#include "warpwheel/mem.hpp"
#include "warpwheel/nucmer.hpp"
#include "warpwheel/sorter.hpp"
#include "warpwheel/sorter_pool.hpp"
