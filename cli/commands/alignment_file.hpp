// What the two aligners' commands share: the options and the format of their file of alignments.
#pragma once

#include "command.hpp"

namespace warpwheel::cli {

void declare_sorting(Syntax& syntax, AlignSorting& sorting);

/// Sets the encoder if the output's name asks for CRAM. @throw UsageError
void choose_encoder(const std::string& output, AlignFileOptions& format);

}  // namespace warpwheel::cli
